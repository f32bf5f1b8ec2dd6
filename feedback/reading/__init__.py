"""Has a language model say what each review comment asks for in general. docs/reading.md has the method."""
