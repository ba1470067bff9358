"""Runs queries on Soliton and its peers, checks that the answers agree, and compares times."""
