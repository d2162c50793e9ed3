// The probe's rows of ../list.h.
ITEM_KERNEL(probe_add, probe::Pair, probe::add)
ITEM_KERNEL(probe_multiply, probe::Pair, probe::multiply)
ITEM_KERNEL(probe_forward, probe::Forward, probe::forward)
ITEM_KERNEL(probe_loss, probe::Loss, probe::loss)
ITEM_KERNEL(probe_backward, probe::Backward, probe::backward)
ITEM_KERNEL(probe_gradient, probe::Gradient, probe::gradient)
ITEM_KERNEL(probe_adam, probe::Adam, probe::adam)
