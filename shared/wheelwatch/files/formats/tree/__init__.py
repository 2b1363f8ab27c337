"""Finds the channels in nested groups of arrays, as MATLAB, HDF5, TDMS and Parquet files hold.

A format describes its file with `nodes`. `facts` knows how loggers label a rate, a unit or a
name, `leaves` turns arrays into single columns, and `channels` gives each its clock.
"""
