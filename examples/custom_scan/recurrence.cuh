// The linear recurrence h = a h + b as a scan. Each step is an affine map of h. Composing maps is
// associative but does not commute.
#pragma once

// The map h -> a h + b.
struct alignas(8) Affine {
  float a;
  float b;
};

struct Recurrence {
  using Input = Affine;
  using Value = Affine;
  using Output = float;

  float start = 0;  // h before the first step

  __device__ Affine identity() const { return {1, 0}; }
  // The map that applies `so_far`, and then `next`.
  __device__ Affine combine(Affine so_far, Affine next) const {
    return {next.a * so_far.a, next.a * so_far.b + next.b};
  }
  __device__ Affine load(Affine step) const { return step; }
  __device__ float store(Affine map) const { return map.a * start + map.b; }
};
