# Level 1 from the PERF_METRICS register, since Ice Lake. The second alternatives are for guests
# without it, and follow PerfSpect. Without its event, a correction is left out, as perf once did.
events:
  TOPDOWN.SLOTS: {code: slots, busy: true, aliases: [slots]}
  # These have 8 bits, so any of them can round to zero.
  PERF_METRICS.RETIRING:
    {code: topdown-retiring, leader: TOPDOWN.SLOTS, aliases: [topdown-retiring]}
  PERF_METRICS.BAD_SPECULATION:
    {code: topdown-bad-spec, leader: TOPDOWN.SLOTS, aliases: [topdown-bad-spec]}
  PERF_METRICS.FRONTEND_BOUND:
    {code: topdown-fe-bound, leader: TOPDOWN.SLOTS, aliases: [topdown-fe-bound]}
  PERF_METRICS.BACKEND_BOUND:
    {code: topdown-be-bound, leader: TOPDOWN.SLOTS, aliases: [topdown-be-bound]}
  TOPDOWN.SLOTS_P: {code: "event=0xa4,umask=0x01", busy: true}
  TOPDOWN.BACKEND_BOUND_SLOTS: event=0xa4,umask=0x02
terms:
  all_slots: [TOPDOWN.SLOTS, TOPDOWN.SLOTS_P]
  metric_slots: >-
    PERF_METRICS.RETIRING + PERF_METRICS.BAD_SPECULATION + PERF_METRICS.FRONTEND_BOUND
    + PERF_METRICS.BACKEND_BOUND
  dropped_share: [INT_MISC.UOP_DROPPING / all_slots, 0]
  undelivered_share:
    - PERF_METRICS.FRONTEND_BOUND / metric_slots
    - IDQ_UOPS_NOT_DELIVERED.CORE / all_slots
  unaccepted_share:
    - PERF_METRICS.BACKEND_BOUND / metric_slots
    - TOPDOWN.BACKEND_BOUND_SLOTS / all_slots
  frontend_share: undelivered_share - dropped_share
  backend_share: unaccepted_share
metrics:
  topdown/retiring: [PERF_METRICS.RETIRING / metric_slots, UOPS_RETIRED.SLOTS / all_slots]
  topdown/bad_speculation: max(1 - retiring - frontend_share - backend_share, 0)
  topdown/frontend_bound: frontend_share
  topdown/backend_bound: backend_share
