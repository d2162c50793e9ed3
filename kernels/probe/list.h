// The probe's rows of ../list.h.
