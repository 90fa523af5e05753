"""The pages by address, and the example data sets of each. A page opens on its first."""

YOUR_DATA = "your_data"
NO_DATA = ""  # what Your data opens on
PAGES = {
    YOUR_DATA: "Your data",
    "opinion_poll": "Opinion poll",
    "hurricanes": "Hurricanes",
    "food_expenditure": "Food expenditure",
    "harry_potter": "Harry Potter",
    "highway_accidents": "Highway accidents",
    "clinical_trial": "Clinical trial",
    "beetles": "Beetles",
    "sleep_study": "Sleep study",
    "grizzly_bears": "Grizzly bears",
}
# In the order in which one would learn them.
LESSONS = {
    "opinion_poll": "How many of the next hundred will say yes? Start here, with one proportion.",
    "hurricanes": "How many storms will next season bring? Counts, and the pull of a prior.",
    "food_expenditure": "What will the next household spend? Watch the interval as data arrive.",
    "harry_potter": "How long will book 7 be? A line through six points, and a hidden year.",
    "highway_accidents": "How dangerous is a road not yet built? Several predictors at once.",
    "clinical_trial": "How long will remission last? Times that were cut short still count.",
    "beetles": "Is an empty island really empty? Extra zeros, with presence as missing data.",
    "sleep_study": "How slow will this person be tomorrow? Groups, and what each learns from all.",
    "grizzly_bears": "Will a growing population still fall to 20? A forecast of a whole path.",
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
