"""The part of difw's inner package that other projects import."""
