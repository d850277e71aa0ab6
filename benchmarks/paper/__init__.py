"""Sim2RealQA's models (Miyanishi et al. 2021) and two other baselines, on our simulator and on bAbI."""
