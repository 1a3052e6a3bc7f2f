// SPDX-License-Identifier: GPL-3.0-or-later
#include "models.h"

OMP(declare target)
ACC(routine seq)
double potential(double distance) { return distance * distance + 1; }
OMP(end declare target)
