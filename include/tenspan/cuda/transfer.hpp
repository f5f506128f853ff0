#pragma once

// Copies between the host and a device, or between two devices. Only one contiguous run crosses; a view that is not one
// is packed before, or spread out after, on the side where it lies.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <type_traits>

#include "tenspan/core/tensor.hpp"
#include "tenspan/core/wrap.hpp"
#include "tenspan/cpu/copy/copy.hpp"
#include "tenspan/cuda/copy.hpp"
#include "tenspan/cuda/pinned.hpp"

namespace tenspan::detail {

/// A queue that is waited for if an exception passes, since the memory that its copies use is about to be freed.
class GuardedQueue : public Queue {
 public:
  using Queue::Queue;
  ~GuardedQueue() {
    if (std::uncaught_exceptions() > earlier_exceptions_) dismiss(cudaStreamSynchronize(stream()));
  }

 private:
  int earlier_exceptions_ = std::uncaught_exceptions();
};

/// The stream of the target's device does the copy, so the source's stream waits for it in turn.
inline void queue_peer_copy(void* target, int to, const void* source, int from, std::size_t bytes) {
  const cuda::Stream receiver = cuda::current_stream(to);
  const cuda::Stream sender = cuda::current_stream(from);
  receiver.wait(sender);
  const GuardedQueue queue(to);
  TENSPAN_CUDA_CALL(cudaMemcpyPeerAsync, target, to, source, from, bytes, queue.stream());
  // Asking for the handle is what makes a free of the source wait for the sender.
  static_cast<void>(sender.handle());
  sender.wait(receiver);
}

inline namespace TENSPAN_BUILD {

/// The space for temporary copies beside memory of the space `S`.
template <class S>
using staging_t = std::conditional_t<!HostAccessible<S>, Cuda, std::conditional_t<std::same_as<S, Pinned>, S, Host>>;

/// One transfer. Its members queue work on the current streams, and wait only where the host must rearrange a result.
template <class T, class To, class From>
class Transfer {
 public:
  using Target = TensorSpan<T, To>;
  using Source = TensorSpan<const T, From>;

  Transfer(const Target& target, const Source& source)
      : to_(target.device()),
        from_(source.device()),
        stream_(cuda::current_stream(to_host ? from_ : to_)),
        queue_(stream_.device()) {
    if (target.empty()) return;
    if constexpr (to_host && std::same_as<T, bool>) {
      fetch_bools(target, source);
    } else {
      start(target, source);
    }
  }

  /// The stream at whose end the transfer is done.
  [[nodiscard]] const cuda::Stream& stream() const { return stream_; }
  /// Host memory that must live until then.
  [[nodiscard]] const Memory& staging() const { return staging_; }

 private:
  static constexpr bool to_host = HostAccessible<To>;
  static constexpr bool from_host = HostAccessible<From>;

  void start(const Target& target, const Source& source) {
    const LoopPlan plan = plan_loop(target.shape(), {&target.layout(), &source.layout()});
    if (is_one_run(plan)) return move(target.data() + plan.offsets[0], source.data() + plan.offsets[1], target.size());
    if constexpr (to_host && TENSPAN_CUDA_KERNELS == 0) {
      // With no kernel to pack it, a source with few gaps is better fetched whole.
      const AddressRange reach = address_range({nullptr, &source.layout(), 1});
      if ((reach.highest - reach.lowest) / 4 < source.size()) return land(target, source, reach);
    }
    if (source.is_contiguous()) return land(target, source, {0, source.size() - 1});
    pack(target, source);
  }

  /// The host's code reads its copy as plain bools, so each true byte must become 1.
  void fetch_bools(const Target& target, const Source& source) {
    if constexpr (TENSPAN_CUDA_KERNELS != 0) {
      pack(target, source);
    } else {
      start(target, source);
      stream_.synchronize();
      clean_bools(target.data(), target.layout());
    }
  }

  /// Starts from a contiguous copy on the source's side.
  void pack(const Target& target, const Source& source) {
    const auto packed = allocate_tensor<T, staging_t<From>>("to", source.shape(), from_host ? default_device : from_);
    copy_kernel(typename From::backend{}, TensorSpan<T, From>(packed.data(), packed.layout(), from_), source);
    if constexpr (from_host) staging_ = packed.memory();
    start(target, Source(packed.data(), packed.layout(), from_));
  }

  /// Moves all that lies between a source's lowest and highest elements, and rearranges it on the target's side.
  void land(const Target& target, const Source& source, AddressRange reach) {
    const std::int64_t count = reach.highest - reach.lowest + 1;
    const auto landed = allocate_tensor<T, staging_t<To>>("to", {count}, to_host ? default_device : to_);
    if constexpr (to_host) staging_ = landed.memory();
    move(landed.data(), source.data() + reach.lowest, count);
    if constexpr (to_host) stream_.synchronize();
    copy_kernel(typename To::backend{}, target,
                TensorSpan<const T, To>(landed.data() - reach.lowest, source.layout(), to_));
  }

  void move(T* target, const T* source, std::int64_t count) const {
    const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
    if constexpr (to_host || from_host) {
      const cudaMemcpyKind kind = to_host ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
      TENSPAN_CUDA_CALL(cudaMemcpyAsync, target, source, bytes, kind, stream_.handle());
    } else {
      queue_peer_copy(target, to_, source, from_, bytes);
    }
  }

  int to_;
  int from_;
  cuda::Stream stream_;
  Memory staging_;
  GuardedQueue queue_;
};

/// Copies to or from the host, and waits until the host's memory is free again.
template <class ToBackend, class FromBackend, class T, class To, class From>
  requires(std::derived_from<ToBackend, Gpu> && HostAccessible<From>) ||
          (HostAccessible<To> && std::derived_from<FromBackend, Gpu>)
void transfer_kernel(ToBackend /*to*/, FromBackend /*from*/, const TensorSpan<T, To>& target,
                     const TensorSpan<const T, From>& source) {
  Transfer<T, To, From>(target, source).stream().synchronize();
}

/// Starts a copy to or from the host, and keeps the given memory alive until it ends.
template <class T, class To, class From>
void transfer_later(const TensorSpan<T, To>& target, const Memory& target_memory,
                    const TensorSpan<const T, From>& source, const Memory& source_memory) {
  InFlight::release_finished();
  const Transfer<T, To, From> transfer(target, source);
  // The runtime cannot fill pageable memory in the background, and nothing here keeps it alive.
  if constexpr (HostAccessible<To> && !std::same_as<To, Pinned>) return transfer.stream().synchronize();
  InFlight::keep({record_event(transfer.stream().handle()), {target_memory, source_memory, transfer.staging()}});
}

/// Copies within a device or between two. The host does not wait.
template <class T, class To, class From>
void transfer_kernel(Gpu /*to*/, Gpu /*from*/, const TensorSpan<T, To>& target,
                     const TensorSpan<const T, From>& source) {
  if (target.device() == source.device()) return copy_kernel(Gpu{}, target, source);
  const Transfer<T, To, From> transfer(target, source);
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan::detail
