extern "C" __global__ void square(float* values, unsigned count) {
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        values[index] *= values[index];
    }
}
