import pytest

from tests.support.scenes import scene


@pytest.fixture
def river_town():
    """A main road with a bridge at BC, a back street, a main road round, and a cul-de-sac."""
    main = {"highway": "primary", "maxspeed": "50"}
    return scene(
        """
        G-----------H
        |           |
        A-1-B-5-C-2-D---K-4-L
            |   |
            E-3-F
        """,
        ways={
            "AB": main | {"name": "High Street"},
            "BC": main | {"name": "The Bridge"},
            "CD": main | {"name": "High Street"},
            "AGHD": main | {"name": "Ring Road"},
            "BEFC": {"name": "Back Lane", "maxspeed": "50"},
            "DK": {"name": "The Close"},
            "KL": {"name": "The Close"},
        },
    )
