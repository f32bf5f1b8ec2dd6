"""What pyproject.toml cannot say: templates/ is installed inside knowledgesite, not at the top of site-packages."""

from setuptools import find_namespace_packages, setup

code = find_namespace_packages(include=["knowledgesite*", "promotions*", "feedback*"])
templates = find_namespace_packages(include=["templates*"])

setup(
    packages=[*code, *(f"knowledgesite.{folder}" for folder in templates)],
    package_dir={"knowledgesite.templates": "templates"},
)
