// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#ifdef __CUDACC__
#define GPURADAR_HOST_DEVICE __host__ __device__
#else
#define GPURADAR_HOST_DEVICE
#endif
