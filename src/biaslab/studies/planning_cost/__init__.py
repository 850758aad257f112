"""Can one cost of thinking explain both anchoring and myopia?"""
