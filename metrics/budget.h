/* budget.h - how long one CPU's next window may be. The CPU earns its share of time as it passes,
 * saves a little of it for bursts, and pays for each window what that turned out to cost. */
#pragma once

/* A zeroed struct has its savings full. */
struct budget {
	double spent_seconds; /* of its savings */
	double cost_rate;     /* of an open window, lately */
};

/* `standing_seconds` is what the time between windows has cost. */
void budget_earn(struct budget *budget, double share, double elapsed_seconds,
		 double standing_seconds);
void budget_pay(struct budget *budget, double cost_seconds, double cost_rate);

double budget_balance_seconds(const struct budget *budget, double share);

/* The whole slice when that is affordable, else a part of it, or 0 for less than the shortest. */
double budget_window_seconds(const struct budget *budget, double share, double slice_seconds,
			     double shortest_seconds);
