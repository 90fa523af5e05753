"""The pages by address, and the example data sets of each. A page opens on its first."""

YOUR_DATA = "your_data"
NO_DATA = ""  # what Your data opens on
PAGES = {
    "hurricanes": "Hurricanes",
    "food_expenditure": "Food expenditure",
    "highway_accidents": "Highway accidents",
    "harry_potter": "Harry Potter",
    "opinion_poll": "Opinion poll",
    "beetles": "Beetles",
    "clinical_trial": "Clinical trial",
    "sleep_study": "Sleep study",
    "grizzly_bears": "Grizzly bears",
    YOUR_DATA: "Your data",
}
EXAMPLES = {
    "hurricanes": {"hurricanes": "Atlantic seasons"},
    "food_expenditure": {"food_expenditure": "A US city", "food_engel": "Belgium, 1857"},
    "highway_accidents": {"highway": "Minnesota highways"},
    "harry_potter": {"harry_potter": "The seven books"},
    "opinion_poll": {"poll": "Chile, 1988"},
    "beetles": {"simulated": "Simulated beetles", "salamanders": "Real salamanders"},
    "clinical_trial": {"leukaemia": "Leukaemia trial"},
    "sleep_study": {"sleep_study": "Eighteen people, short of sleep"},
    "grizzly_bears": {"grizzly_bears": "Yellowstone, 1959 to 1997"},
    YOUR_DATA: {
        NO_DATA: "Start again",
        "air_quality": "Example: Air quality, with holes",
        "air_passengers": "Example: Airline passengers, by month",
        "nhanes": "Example: A health survey, with holes",
        "salamanders": "Example: Salamander counts",
        "leukaemia": "Example: Censored remission times",
        "sleep_study": "Example: Reaction times, by person",
        "growth": "Example: A growth curve",
        "housing": "Example: A survey of satisfaction",
        "highway": "Example: Highway accidents",
        "food_engel": "Example: Food and income, 1857",
        "food_expenditure": "Example: Food and income, US",
        "hurricanes": "Example: Hurricane seasons",
        "poll": "Example: A poll by region",
        "harry_potter": "Example: Harry Potter books",
    },
}
