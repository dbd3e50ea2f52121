"""What the review page still calls a `Language` by."""

from thermovolt.languages import Language


class Units(Language):
    def __init__(self, fahrenheit: bool = False) -> None:
        super().__init__("en", fahrenheit)

    prose = Language.say
