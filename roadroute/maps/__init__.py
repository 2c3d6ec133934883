"""GeoDataFrames drawn as Folium layers."""
