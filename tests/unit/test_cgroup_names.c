#include "exporter/cgroups/names.h"
#include "tests/unit/unit.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define INNER "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"
#define UID "7c1e2f0a-93b4-4d5e-8f60-a1b2c3d4e5f6"
#define SLICE_UID "7c1e2f0a_93b4_4d5e_8f60_a1b2c3d4e5f6"
#define HASH "5f4dcc3b5aa765d61d8327deb882cf99"
#define BURSTABLE \
	"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" SLICE_UID ".slice"

struct example {
	const char *path, *runtime, *container_id, *pod_uid;
};

static void check(const struct example *examples, size_t count, enum cgroup_kind kind,
		  bool selected)
{
	for (const struct example *want = examples; want < examples + count; want++) {
		struct cgroup_name got;

		cgroup_name_parse(want->path, &got);
		if (got.kind != kind || cgroup_selected_by_default(want->path, &got) != selected)
			fail_msg("%s has the wrong kind or selection", want->path);
		assert_string_equal(got.runtime ? got.runtime : "", want->runtime);
		assert_string_equal(got.container_id, want->container_id);
		assert_string_equal(got.pod_uid, want->pod_uid);
	}
}

UNIT_TEST(containers_are_known_under_every_runtime_and_driver)
{
	static const struct example examples[] = {
		{ "/system.slice/docker-" ID ".scope", "docker", ID, "" },
		{ "/docker/" ID, "docker", ID, "" },
		{ "/dock/" ID, "", ID, "" },
		{ "/machine.slice/libpod-" ID ".scope", "podman", ID, "" },
		{ "/libpod_parent/libpod-" ID, "podman", ID, "" },
		{ "/system.slice/db.service/libpod-payload-" ID, "podman", ID, "" },
		{ "/user.slice/user-1000.slice/user@1000.service/user.slice/libpod-" ID ".scope",
		  "podman", ID, "" },
		{ "/system.slice/nerdctl-" ID ".scope", "containerd", ID, "" },
		{ BURSTABLE "/cri-containerd-" ID ".scope", "containerd", ID, UID },
		{ BURSTABLE "/crio-" ID ".scope", "cri-o", ID, UID },
		{ BURSTABLE "/docker-" ID ".scope", "docker", ID, UID },
		{ "/kubepods.slice/kubepods-pod" HASH ".slice/crio-" ID ".scope", "cri-o", ID,
		  HASH },
		{ "/kubepods/besteffort/pod" UID "/" ID, "", ID, UID },
		{ "/kubepods/pod" UID "/crio-" ID, "cri-o", ID, UID },
		{ "/kubepods/burstable/pod" HASH "/" ID, "", ID, HASH },
		{ "/kubelet/kubepods/pod" UID "/" ID, "", ID, UID },
		{ "/kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-pod" SLICE_UID
		  ".slice/cri-containerd-" ID ".scope",
		  "containerd", ID, UID },
		{ "/system.slice/k3s.service/kubepods-burstable-pod" SLICE_UID
		  ".slice:cri-containerd:" ID,
		  "containerd", ID, UID },
	};

	check(examples, ARRAY_LEN(examples), CGROUP_CONTAINER, true);
}

UNIT_TEST(services_and_top_level_cgroups_are_selected)
{
	static const struct example services[] = {
		{ "/system.slice/nginx.service", "", "", "" },
		{ "/system.slice/system-getty.slice/getty@tty1.service", "", "", "" },
		{ "/system.slice/dbus-:1.2-org.example@0.service", "", "", "" },
		{ "/system.slice/docker-" ID ".service", "", "", "" },
	};
	static const struct example top_level[] = {
		{ "/system.slice", "", "", "" },
		{ "/podcasts", "", "", "" },
		{ "/:", "", "", "" },
	};

	check(services, ARRAY_LEN(services), CGROUP_SERVICE, true);
	check(top_level, ARRAY_LEN(top_level), CGROUP_OTHER, true);
}

UNIT_TEST(monitors_pods_and_near_misses_are_no_containers)
{
	static const struct example examples[] = {
		{ "/", "", "", "" },
		{ BURSTABLE, "", "", UID },
		{ BURSTABLE "/crio-conmon-" ID ".scope", "", "", UID },
		{ "/machine.slice/libpod-conmon-" ID ".scope", "", "", "" },
		{ "/machine.slice/machine-libpod_pod_" ID ".slice", "", "", "" },
		{ "/docker/" ID "0", "", "", "" },
		{ "/docker/" HASH, "", "", "" },
		{ "/system.slice/nginx.service/workers", "", "", "" },
		{ "/system.slice/.service", "", "", "" },
		{ "/long/" ID ID ID ID ID, "", "", "" },
	};

	check(examples, ARRAY_LEN(examples), CGROUP_OTHER, false);
}

UNIT_TEST(what_a_container_makes_belongs_to_it)
{
	static const struct example examples[] = {
		{ "/machine.slice/libpod-" ID ".scope/container", "podman", ID, "" },
		{ "/docker/" ID "/system.slice/cron.service", "docker", ID, "" },
		{ "/docker/" ID "/kubepods/pod" UID "/" INNER, "docker", ID, "" },
		{ BURSTABLE "/crio-" ID ".scope/docker/" INNER, "cri-o", ID, UID },
	};

	check(examples, ARRAY_LEN(examples), CGROUP_OTHER, false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(containers_are_known_under_every_runtime_and_driver),
		cmocka_unit_test(services_and_top_level_cgroups_are_selected),
		cmocka_unit_test(monitors_pods_and_near_misses_are_no_containers),
		cmocka_unit_test(what_a_container_makes_belongs_to_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
