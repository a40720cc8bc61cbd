"""A Griffe extension that shows a docstring's `Example:` as Python code, and not as prose."""

import re

from griffe import Extension


class FenceExamples(Extension):
    def on_instance(self, *, obj, **_):
        if obj.docstring:
            obj.docstring.value = re.sub(
                r"(?m)^Example:\n((?:\n* {4}.*)+)", r"Example:\n    ```python\n\1\n    ```", obj.docstring.value
            )
