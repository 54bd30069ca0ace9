#include "metrics/budget.h"

#include <math.h>

static const double saving_seconds = 2;

void budget_earn(struct budget *budget, double share, double elapsed_seconds,
		 double standing_seconds)
{
	/* No shedding saves the standing cost, so windows keep half of the share however high it
	 * is. */
	double earned =
		fmax(share * elapsed_seconds - standing_seconds, share * elapsed_seconds / 2);

	budget->spent_seconds = fmax(budget->spent_seconds - earned, 0);
}

void budget_pay(struct budget *budget, double cost_seconds, double cost_rate)
{
	budget->spent_seconds += cost_seconds;
	/* Quick to rise and slow to fall: one calm window does not end a storm. */
	budget->cost_rate = fmax(cost_rate, 0.7 * budget->cost_rate + 0.3 * cost_rate);
}

double budget_balance_seconds(const struct budget *budget, double share)
{
	return share * saving_seconds - budget->spent_seconds;
}

double budget_window_seconds(const struct budget *budget, double share, double slice_seconds,
			     double shortest_seconds)
{
	double balance = budget_balance_seconds(budget, share);
	double affordable = (balance + share * slice_seconds) / fmax(budget->cost_rate, 1e-9);

	if (affordable >= slice_seconds)
		return slice_seconds;
	/* With full savings the shortest window is had on credit, or no storm would be seen. */
	if (affordable < shortest_seconds)
		return budget->spent_seconds > 0 ? 0 : fmin(shortest_seconds, slice_seconds);
	return affordable;
}
