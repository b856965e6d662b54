# execlab-bench, and the studies that it installs.
