"""The shipped training configs and policies, installed as `finpuds.configs`."""
