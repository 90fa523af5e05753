"""What each example says of itself. Results are computed, so a story quotes none."""

import re
from typing import NamedTuple

from .text import bold

_MARKED = re.compile(rf"(?<=['{bold('')}])\w+(?=['{bold('')}])")  # quoted, or in bold


class Story(NamedTuple):
    data: str
    try_this: str
    notice: str

    def told(self) -> dict[str, str]:
        return {"The data.": self.data, "Try this.": self.try_this, "Notice.": self.notice}


STORIES = {
    "poll": Story(
        "Voters in five regions of Chile, asked in 1988 whether Pinochet should stay. The "
        "undecided are left out.",
        "Raise the people still to ask from 100 to 1,000.",
        "The Bayesian interval grows wider than the plug-in's. Asking more people cannot remove "
        "the doubt about the true share.",
    ),
    "hurricanes": Story(
        "The storms of each Atlantic season, counted from the tracks of NOAA's National Hurricane "
        "Center.",
        "Make your guess worth 100 seasons. Then reset it, and use the years from 2022 alone.",
        "The prediction moves towards the green prior as the guess gains weight, or as the data "
        "become few.",
    ),
    "food_expenditure": Story(
        "What households in a large US city spent on food, from a textbook of 1993 that gives no "
        "unit.",
        "Go back to 3 households seen, and add them one at a time.",
        "At first the plug-in is far too narrow. With more data the two agree, but neither shrinks "
        "to a point, since households differ.",
    ),
    "food_engel": Story(
        "What Belgian working-class households spent on food, in francs a year, as Ernst Engel "
        "published it in 1857.",
        "Switch between the normal and the log-normal.",
        "The grey data have a long tail to the right, and only the log-normal follows it.",
    ),
    "harry_potter": Story(
        "The page counts of the seven books, and the year of each. The line is fitted to the first "
        "six.",
        "Change what your guess is worth. Then open Missing values, where one book's year is "
        "hidden.",
        "Six points leave the line in doubt, so the Bayesian interval is far wider than the "
        "plug-in's.",
    ),
    "highway": Story(
        "Stretches of Minnesota highway in 1973, with their traffic, design and accidents, from "
        "Carl Hoffstedt.",
        "Describe an extreme road: much traffic, many trucks and many access points.",
        "The Bayesian interval widens as you leave the data. The plug-in's does not, so it covers "
        "less than it claims.",
    ),
    "leukaemia": Story(
        "A trial of the drug 6-MP in leukaemia. Some patients were still in remission when they "
        "were last seen.",
        "Open Missing values, and see what happens if censoring is ignored.",
        "Dropping those patients, or counting them as relapses, makes the drug look worse than it "
        "is.",
    ),
    "simulated": Story(
        "Simulated counts of beetles on islands. Some islands have none, and on others they were "
        "missed.",
        "Lower the true average where present, so that beetles are easily missed.",
        "An empty trap then says less: the chance that its island is occupied goes up.",
    ),
    "salamanders": Story(
        "Salamanders counted at stream sites, some below coal mines, by Price and others (2016).",
        "Switch the species, and compare the bars with the grey data.",
        "There are more zeros than one rate can explain. The model takes some sites to have no "
        "salamanders at all.",
    ),
    "sleep_study": Story(
        "Reaction times of people who were allowed three hours in bed a night, from Belenky and "
        "others (2003).",
        "Say that people differ by 1 ms, worth 1,000 people. Then say 300 ms.",
        "The blue line moves from the common line to the person's own, and a new person's "
        "interval opens up.",
    ),
    "grizzly_bears": Story(
        "Adult female grizzly bears in Greater Yellowstone from 1959 to 1997, by way of Morris and "
        "Doak (2002).",
        "Look 100 years ahead. Then make 1983 the last year used, before the recovery.",
        "The plug-in takes the growth as known, so it misses the chance that the bears are really "
        "in decline.",
    ),
}
COLUMNS = {
    "highway": {
        "accident_rate": "Accidents per million vehicle miles",
        "length_miles": "Length (miles)",
        "daily_traffic": "Traffic (thousands a day)",
        "truck_percent": "Trucks (% of traffic)",
        "signals_per_mile_adjusted": "Signals per mile",
        "speed_limit": "Speed limit (mph)",
        "shoulder_width": "Shoulder width (feet)",
        "lanes": "Lanes",
        "access_points_per_mile": "Access points per mile",
        "interchanges_per_mile": "Interchanges per mile",
        "lane_width": "Lane width (feet)",
        "highway_type": "Type of highway",
    },
    "air_quality": {
        "ozone_ppb": "Ozone (parts per billion)",
        "solar_radiation_langleys": "Sunlight (langleys)",
        "wind_mph": "Wind (mph)",
        "temperature_f": "Temperature (°F)",
    },
    "nhanes": {
        "age_group": "Age group",
        "bmi": "Body mass index",
        "hypertensive": "Hypertensive",
        "cholesterol_mg_dl": "Cholesterol (mg/dl)",
    },
    "growth": {"age_years": "Age (years)", "height_cm": "Height (cm)"},
    "sleep_study": {"reaction_ms": "Reaction time (ms)", "day": "Day", "subject": "Person"},
    "leukaemia": {"remission_weeks": "Weeks in remission", "treatment": "Treatment"},
    "harry_potter": {"uk_pages": "UK pages", "us_pages": "US pages", "year": "Year"},
    "hurricanes": {"named_storms": "Named storms", "major_hurricanes": "Major hurricanes"},
    "food_engel": {"food_expenditure": "Food (francs a year)", "income": "Income (francs a year)"},
    "salamanders": {"ec_a": "Species EC-A", "ec_l": "Species EC-L"},
    "poll": {"in_favour": "In favour", "decided": "People asked"},
}


def worded(data: str, text: str) -> str:
    """An example's columns by their names and units, whether alone or marked in a sentence."""
    if not (names := COLUMNS.get(data)):
        return text
    return names.get(text) or _MARKED.sub(lambda name: names.get(name[0], name[0]), text)
