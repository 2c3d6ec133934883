"""The Streamlit app: parse, call, show."""
