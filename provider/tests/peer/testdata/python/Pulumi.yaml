name: lookups
runtime: python
