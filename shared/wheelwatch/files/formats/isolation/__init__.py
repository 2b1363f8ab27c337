"""Runs a format's library in a process of its own.

One wrong byte in a file can make SciPy, HDF5 or asammdf crash, loop for ever or unpack without
end, and no check of ours can foresee them all. There, that costs only the one file's result.
The process is kept for the next file. Requests and replies are lines of JSON, and a channel's
samples follow its reply as bytes.
"""
