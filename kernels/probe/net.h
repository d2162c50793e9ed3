// Training a small dense net on one batch, with mean squared error and Adam.
//
// A layer's parameters are one matrix: a row of weights for each input, then a row of biases.
// Values and slopes have a row for each example. A slope is the loss's derivative by a unit's sum.
#pragma once

#include "tile.h"

namespace {
namespace probe {

struct Layer {
    u32 examples;
    u32 inputs;
    u32 outputs;
};

struct Forward {
    const float* inputs;
    const float* parameters;
    float* outputs;
    Layer layer;
    // The least output: zero for ReLU, and minus infinity for none.
    float floor;
};

// An item is a tile of the outputs.
INLINE void forward(const Forward& pass, u32 tile) {
    const Layer layer = pass.layer;
    const Matrix parameters = {pass.parameters, layer.outputs};
    const auto store = [&](u64 example, u64 output, float sum) {
        const float value = sum + parameters(layer.inputs, output);
        pass.outputs[example * layer.outputs + output] = value < pass.floor ? pass.floor : value;
    };
    const Extent extent = {layer.examples, layer.outputs, layer.inputs};
    multiply_tile(tile, extent, Matrix{pass.inputs, layer.inputs}, parameters, store);
}

struct Loss {
    const float* outputs;
    const float* targets;
    float* slopes;
    // Each example's share of the loss.
    float* shares;
    Layer layer;
};

// An item is an example.
INLINE void loss(const Loss& pass, u32 example) {
    const u32 outputs = pass.layer.outputs;
    const float weight = quotient(1.0f, to_real(pass.layer.examples * outputs));
    float squares = 0.0f;
    for (u32 index = example * outputs; index < (example + 1) * outputs; ++index) {
        const float error = pass.outputs[index] - pass.targets[index];
        squares = fused(error, error, squares);
        pass.slopes[index] = 2.0f * weight * error;
    }
    pass.shares[example] = weight * squares;
}

struct Backward {
    const float* inputs;
    const float* parameters;
    const float* output_slopes;
    float* input_slopes;
    Layer layer;
};

// Carries slopes back through a layer and the ReLU before it. An item is a tile of the inputs.
INLINE void backward(const Backward& pass, u32 tile) {
    const Layer layer = pass.layer;
    const Matrix weights = {pass.parameters, layer.outputs};
    const auto transposed = [&](u64 output, u64 input) {
        return weights(input, output);
    };
    const auto store = [&](u64 example, u64 input, float sum) {
        const u64 index = example * layer.inputs + input;
        pass.input_slopes[index] = pass.inputs[index] > 0.0f ? sum : 0.0f;
    };
    const Extent extent = {layer.examples, layer.inputs, layer.outputs};
    multiply_tile(tile, extent, Matrix{pass.output_slopes, layer.outputs}, transposed, store);
}

// The batch is cut into slices to give a card enough threads. Each has a whole gradient of its own,
// which `adam` adds up in order: atomic additions would land in an order that varies.
struct Slices {
    u32 count;
    // Parameters in the whole net.
    u32 stride;
};

struct Gradient {
    const float* inputs;
    const float* output_slopes;
    // Where this layer begins in the first slice.
    float* gradients;
    Layer layer;
    Slices slices;
};

// An item is a tile of one slice's gradient.
INLINE void gradient(const Gradient& pass, u32 item) {
    const Layer layer = pass.layer;
    const Extent extent = {layer.inputs + 1, layer.outputs, layer.examples / pass.slices.count};
    const u32 tiles = tile_count(extent.rows, extent.columns);
    const u32 slice = item / tiles;
    const u32 first_example = slice * extent.terms;
    const Matrix inputs = {pass.inputs + first_example * layer.inputs, layer.inputs};
    const Matrix slopes = {pass.output_slopes + first_example * layer.outputs, layer.outputs};
    // A bias is the weight of an input that is always one.
    const auto transposed = [&](u64 input, u64 example) {
        return input < layer.inputs ? inputs(example, input) : 1.0f;
    };
    float* const gradients = pass.gradients + slice * pass.slices.stride;
    const auto store = [&](u64 input, u64 output, float sum) {
        gradients[input * layer.outputs + output] = sum;
    };
    multiply_tile(item % tiles, extent, transposed, slopes, store);
}

// A running mean that starts at zero.
struct Moment {
    float* means;
    float decay;
    // 1 - decay^steps, which makes up for that start.
    float correction;

    INLINE float updated(u32 index, float value) const {
        means[index] = fused(decay, means[index], (1.0f - decay) * value);
        return quotient(means[index], correction);
    }
};

struct Adam {
    const float* gradients;
    float* parameters;
    Moment first;
    Moment second;
    Slices slices;
    float learning_rate;
    float epsilon;
};

// An item is a parameter.
INLINE void adam(const Adam& step, u32 index) {
    float slope = 0.0f;
    for (u32 slice = 0; slice < step.slices.count; ++slice) {
        slope += step.gradients[slice * step.slices.stride + index];
    }
    const float mean = step.first.updated(index, slope);
    const float size = square_root(step.second.updated(index, slope * slope));
    step.parameters[index] -= step.learning_rate * quotient(mean, size + step.epsilon);
}

} // namespace probe
} // namespace
