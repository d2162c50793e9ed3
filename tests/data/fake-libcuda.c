// Stands in for libcuda. The tests define INIT as the body of cuInit.
#include <unistd.h>

int cuInit(unsigned flags) { INIT; }
