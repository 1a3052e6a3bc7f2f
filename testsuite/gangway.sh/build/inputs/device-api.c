// SPDX-License-Identifier: GPL-3.0-or-later
// Has no directive, and still needs the runtime.
#include <openacc.h>

int main(void) { return acc_get_num_devices(acc_device_nvidia) < 1; }
