"""The example data sets. assets/examples/SOURCES.md says where each comes from."""

from pathlib import Path

from .errors import InputError, quoted
from .tables import Table, read_table

FOLDER = Path(__file__).parents[1] / "assets" / "examples"
CREDITS = {
    "air_passengers": "International airline passengers in thousands, 1949 to 1960: Box and "
    "Jenkins (1976), by way of R.",
    "air_quality": "New York, May to September 1973: New York State Department of Conservation and "
    "the US National Weather Service.",
    "food_engel": "Belgian working-class households, in francs a year: Engel (1857), by way of "
    "Koenker and Bassett (1982).",
    "food_expenditure": "Households in a large US city: Griffiths, Hill and Judge (1993). The "
    "source gives no unit or period.",
    "grizzly_bears": "Adult females in Greater Yellowstone: Eberhardt and others (1986) and "
    "Haroldson (1999), by way of Morris and Doak (2002) and the R package popbio.",
    "growth": "Dutch boys measured for the growth references of 1997: Fredriks and others (2000), "
    "by way of the R package mice.",
    "harry_potter": "Page counts of the Bloomsbury (UK) and Scholastic (US) editions, from "
    "secondary sources.",
    "highway": "Minnesota highways in 1973: Carl Hoffstedt, by way of Weisberg (2014). The rate is "
    "for a million vehicle miles, and traffic is in thousands a day.",
    "housing": "A survey of 1,681 residents of rented homes in Copenhagen: Madsen (1976), by way "
    "of the R package MASS.",
    "hurricanes": "Counted from the HURDAT2 Atlantic best tracks of NOAA's National Hurricane "
    "Center. Storms were missed before satellites came in 1966.",
    "leukaemia": "The 6-mercaptopurine remission trial, as given by Gehan (1965).",
    "nhanes": "An extract of the NHANES survey: Schafer (1997).",
    "poll": "FLACSO's survey of April and May 1988, before Chile's plebiscite; see Fox (2016).",
    "salamanders": "Stream sites, each summed over four visits: Price and others (2016), with data "
    "at Dryad, doi:10.5061/dryad.5m8f6.",
    "sleep_study": "Reaction times of 18 people who were allowed three hours in bed a night: "
    "Belenky and others (2003), by way of the R package lme4.",
}


def example(name: str) -> Table:
    if name not in CREDITS:
        raise InputError(f"There is no example '{name}'. There are {quoted(CREDITS, 20)}.")
    return read_table(FOLDER / f"{name}.csv")
