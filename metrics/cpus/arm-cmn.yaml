# Arm's mesh. Its home nodes are HN-F or HN-S, and the driver names only the events of the kind
# that is there. As in Arm's cmn-tools, a request is 64 bytes and a retried one counts twice.
events:
  hnf_mc_reqs: arm_cmn_*/hnf_mc_reqs/
  hnf_mc_retries: arm_cmn_*/hnf_mc_retries/
  hnf_cache_miss: arm_cmn_*/hnf_cache_miss/
  hnf_slc_sf_cache_access: arm_cmn_*/hnf_slc_sf_cache_access/
  hns_mc_reqs_local_sn: arm_cmn_*/hns_mc_reqs_local_sn/
  hns_mc_reqs_remote_sn: arm_cmn_*/hns_mc_reqs_remote_sn/
  hns_mc_retries_local_sn: arm_cmn_*/hns_mc_retries_local_sn/
  hns_mc_retries_remote_sn: arm_cmn_*/hns_mc_retries_remote_sn/
  hns_cache_miss_all: arm_cmn_*/hns_cache_miss_all/
  hns_slc_sf_cache_access_all: arm_cmn_*/hns_slc_sf_cache_access_all/
terms:
  memory_requests: [hnf_mc_reqs, hns_mc_reqs_local_sn + hns_mc_reqs_remote_sn]
  memory_retries: [hnf_mc_retries, hns_mc_retries_local_sn + hns_mc_retries_remote_sn]
metrics:
  dram_bytes/total: 64 * max(memory_requests - memory_retries, 0)
  dram_retry_ratio: memory_retries / memory_requests
  shared_cache_miss_ratio:
    - hnf_cache_miss / hnf_slc_sf_cache_access
    - hns_cache_miss_all / hns_slc_sf_cache_access_all
