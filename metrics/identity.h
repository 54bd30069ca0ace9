/* identity.h - which processor this is, as far as the CPU tables care. */
#pragma once

#include <stdbool.h>

struct cpu_identity {
	char vendor[16]; /* x86: CPUID's vendor; "arm" for a MIDR */
	int family;	 /* Arm: the implementer */
	int model;	 /* Arm: the part number */
	int revision;	 /* x86: the stepping. Arm: variant * 16 + revision, so r0p3 is 3 */
	bool smt;	 /* sibling threads are online */
	bool guest;	 /* under a hypervisor */
};
