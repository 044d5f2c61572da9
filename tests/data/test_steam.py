import pandas as pd
import pytest

from playtime_core.data.steam import load_steam, match_catalogue, with_steam_bounds


def test_bounds_tile_the_hours_across_the_change_of_rounding():
    bounds = with_steam_bounds(pd.DataFrame({"hours": [0.1, 0.2, 19.9, 20.0, 21.0]}))
    assert bounds["lower_hours"].tolist() == pytest.approx([0, 0.15, 19.85, 19.95, 20.5])
    assert bounds["upper_hours"].tolist() == pytest.approx([0.15, 0.25, 19.95, 20.5, 21.5])


def test_names_match_by_letters_and_digits_unless_several_fit():
    entries = [
        {"app_name": "Moon: Base 2", "genres": ["Action", "Education"], "tags": ["FPS"]},
        {"app_name": "Twin!", "genres": ["RPG"]},
        {"app_name": "Twin?", "genres": ["Racing"]},
        {"app_name": "Paint", "genres": ["Design &amp; Illustration", "Indie"]},
        {"app_name": "Taste", "specs": ["Game demo"]},
    ]
    names = pd.Series(["Moon Base 2", "Twin", "Twin!", "Paint", "Taste", "Unknown"])
    found = match_catalogue(names, entries).set_index("game")
    assert found["kind"].to_dict() == {
        "Moon Base 2": "game",
        "Twin!": "game",
        "Paint": "tool",
        "Taste": "demo",
    }
    assert found.at["Paint", "genres"] == ("Design & Illustration", "Indie")


def test_the_public_file_has_its_documented_size(real_file):
    real_file("steam.zip"), real_file("steam_games.json.gz")
    data = load_steam()
    assert data.table["players"].sum() == 70_489 - 12
    assert (data.n_players, data.table["game"].nunique()) == (11_350, 3_600)
    assert data.games.at["Source Filmmaker", "kind"] == "tool"
