// The probe's kernels.
#pragma once
