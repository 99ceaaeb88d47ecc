// The plan for the images' gradient where it has far fewer terms than elements.
//
// A term is one tap of one point in one channel. An image's gradient is one run of memory, cut into
// stripes that are dealt to its owners in turn, so that even a small patch of it has many.
// sort_terms.cuh sorts each batch of terms by owner, and in sum_terms.cuh a block is an owner.
#pragma once

#include <optional>

#include "../../core/context.h"
#include "../../core/divisor.h"
#include "../problem.h"
#include "../tuning.h"

namespace millrace::sample {

// An owner's elements are numbered in this many bits, stripe after stripe.
inline constexpr int kPlaceBits = 20;

template <class R>
struct alignas(2 * sizeof(R)) Term {
  R value;
  u32 label;

  // Of the largest finite term that it stands for.
  [[nodiscard]] MILLRACE_HOST_DEVICE u32 exponent() const { return label >> kPlaceBits; }
  // Of its element, among those of the owner.
  [[nodiscard]] MILLRACE_HOST_DEVICE u32 place() const { return label % (1U << kPlaceBits); }
};

// A thread works out the terms of a quad together: four taps, or the only one.
constexpr int quad_terms(int taps) { return taps == 1 ? 1 : 4; }
constexpr int point_quads(int rank, int taps) { return tap_count(rank, taps) / quad_terms(taps); }

// For 32 elements of an owner.
struct alignas(8) Marks {
  u32 bits;    // of those that have terms
  u32 before;  // how many earlier ones do
};

// An owner's terms in one batch.
struct Segment {
  u32 start;  // among all its terms
  u32 shift;  // from there to where they are stored
};

struct SparsePlan {
  // Of one image.
  u32 image_bytes = 0;
  Divisor points;
  u32 terms = 0;
  Divisor batches;
  Divisor owners;

  u32 batch_terms = 0;
  int counter_bits = 0;  // few owners each have several counters, so that lanes do not queue at one

  // Of one owner. Its shared memory holds the marks, a segment for each batch, and the cells.
  u32 turns = 0;  // its stripes
  u32 stripes_in_flight = 0;
  u32 marks = 0;
  u32 cells = 0;
  u32 cells_offset = 0;
  u32 shared_bytes = 0;

  // Owners that take several waves are bound by writing zeros, so some start on that beside the
  // sort. This is then the shared memory of a multiprocessor's owners.
  int room_bytes = 0;

  Slot<std::byte> sorted;
  Slot<u16> starts;
};

// Nothing, and no workspace, if the problem is not of this class. It has points and pixels.
std::optional<SparsePlan> plan_sparse(const Problem& problem, const View& grad_input,
                                      const Device& device, Workspace& workspace);

}  // namespace millrace::sample
