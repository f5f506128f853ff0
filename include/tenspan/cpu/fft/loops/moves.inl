// From lines in memory to points, and back. Lines are *columns* if their values lie side by side, and *rows* if each
// line's own do.

namespace tenspan::detail::TENSPAN_TARGET {

/// How many values ahead columns are asked for. They may lie too far apart for the processor to see them coming.
inline constexpr std::int64_t column_lead = 8;

/// The groups, from the first, that are full of columns.
template <class T, class Stored = std::remove_const_t<T>>
TENSPAN_INLINE std::int64_t column_groups(const FourierLines<T>& lines) {
  const bool are_columns = lines.spacing == (lines.imaginary == 1 ? 2 : 1);
  return are_columns ? lines.count / register_lanes<Stored> : 0;
}

/// The real numbers for each value of rows that fill a register, or 0 if the lines are not such.
template <class T, class Stored = std::remove_const_t<T>>
TENSPAN_INLINE std::int64_t row_parts(const FourierLines<T>& lines, std::int64_t length) {
  const bool are_rows = lines.is_complex ? lines.step == 2 && lines.imaginary == 1 : lines.step == 1;
  return are_rows && length * lines.step >= register_lanes<Stored> && register_lanes<Stored> > 1 ? lines.step : 0;
}

template <bool Interleaved, class T>
void gather_columns(const FourierGroups<T> groups, const FourierLines<const T> lines, std::int64_t length, T sign) {
  using V = Batch<T>;
  for (std::int64_t index = 0; index < length; ++index) {
    const T* source = lines.data + index * lines.step;
    T* target = groups.data + index * point_size<T>;
    for (std::int64_t group = 0; group < groups.count; ++group) {
      prefetch<CacheLevel::second>(source, column_lead * lines.step);
      if constexpr (Interleaved) {
        store_point(target, with_sign(load_interleaved<V>(source), sign));
      } else {
        store_point<T>(target,
                       {load<V>(source), !lines.is_complex ? V(0) : load<V>(source + lines.imaginary) * V(sign)});
      }
      source += Interleaved ? point_size<T> : V::size;
      target += groups.pitch * point_size<T>;
    }
  }
}

template <bool Interleaved, class T>
void scatter_columns(const FourierLines<T> lines, const FourierGroups<T> groups, const std::uint32_t* places,
                     std::int64_t length, PartFactors<T> factors) {
  for (std::int64_t index = 0; index < length; ++index) {
    const T* source = groups.data + places[index] * point_size<T>;
    T* target = lines.data + index * lines.step;
    for (std::int64_t group = 0; group < groups.count; ++group) {
      prefetch<CacheLevel::second>(target, column_lead * lines.step);
      const FourierPoint<T> point = with_factors(load_point(source), factors);
      if constexpr (Interleaved) {
        store_interleaved(target, point);
      } else {
        store(target, point.reals);
        if (lines.is_complex) store(target + lines.imaginary, point.imaginaries);
      }
      source += groups.pitch * point_size<T>;
      target += Interleaved ? point_size<T> : register_lanes<T>;
    }
  }
}

/// Where the lines of a group start. The last stands in for any that are missing.
template <class T, int Lanes = register_lanes<std::remove_const_t<T>>>
struct RowStarts {
  TENSPAN_INLINE explicit RowStarts(const FourierLines<T>& lines) {
    TENSPAN_UNROLL(16)
    for (std::int64_t lane = 0; lane < Lanes; ++lane)
      of[lane] = lines.data + std::min(lane, lines.count - 1) * lines.spacing;
  }

  T* of[static_cast<std::size_t>(Lanes)];
};

/// The last square overlaps the one before it.
template <int Parts, class T>
void gather_rows(T* points, const FourierLines<const T>& lines, std::int64_t length, T sign) {
  constexpr int side = register_lanes<T>;
  const RowStarts<const T> starts(lines);
  for (std::int64_t next = 0; next < length; next += side / Parts) {
    const std::int64_t first = std::min(next, length - side / Parts);
    LaneSquare<T> square;
    TENSPAN_UNROLL(16)
    for (int lane = 0; lane < side; ++lane) square.rows[lane] = load<Batch<T>>(starts.of[lane] + Parts * first);
    square.transpose();
    TENSPAN_UNROLL(16)
    for (int index = 0; index < side / Parts; ++index) {
      const Batch<T> imaginaries = Parts == 2 ? square.rows[Parts * index + Parts - 1] * Batch<T>(sign) : Batch<T>(0);
      store_point<T>(points + (first + index) * point_size<T>, {square.rows[Parts * index], imaginaries});
    }
  }
}

template <int Parts, class T>
void scatter_rows(const FourierLines<T>& lines, const T* points, const std::uint32_t* places, std::int64_t length,
                  PartFactors<T> factors) {
  constexpr int side = register_lanes<T>;
  const RowStarts<T> starts(lines);
  for (std::int64_t next = 0; next < length; next += side / Parts) {
    const std::int64_t first = std::min(next, length - side / Parts);
    LaneSquare<T> square;
    TENSPAN_UNROLL(16)
    for (int index = 0; index < side / Parts; ++index) {
      const FourierPoint<T> point = with_factors(load_point(points + places[first + index] * point_size<T>), factors);
      square.rows[Parts * index] = point.reals;
      if constexpr (Parts == 2) square.rows[2 * index + 1] = point.imaginaries;
    }
    square.transpose();
    // Backwards, so that the last line overwrites the lanes that it stands in for.
    TENSPAN_UNROLL(16)
    for (int lane = side - 1; lane >= 0; --lane) store(starts.of[lane] + Parts * first, square.rows[lane]);
  }
}

template <class T>
void gather_singly(T* points, const FourierLines<const T> lines, std::int64_t length, T sign) {
  for (std::int64_t index = 0; index < length; ++index, points += point_size<T>) {
    store_point<T>(points, {Batch<T>(0), Batch<T>(0)});
    const T* source = lines.data + index * lines.step;
    for (std::int64_t lane = 0; lane < lines.count; ++lane) {
      points[lane] = source[lane * lines.spacing];
      if (lines.is_complex) points[register_lanes<T> + lane] = sign * source[lane * lines.spacing + lines.imaginary];
    }
  }
}

template <class T>
void scatter_singly(const FourierLines<T> lines, const T* points, const std::uint32_t* places, std::int64_t length,
                    PartFactors<T> factors) {
  for (std::int64_t index = 0; index < length; ++index) {
    const T* point = points + places[index] * point_size<T>;
    T* target = lines.data + index * lines.step;
    for (std::int64_t lane = 0; lane < lines.count; ++lane) {
      target[lane * lines.spacing] = factors.real * point[lane];
      if (lines.is_complex)
        target[lane * lines.spacing + lines.imaginary] = factors.imaginary * point[register_lanes<T> + lane];
    }
  }
}

template <class T>
void gather_points(const FourierGroups<T>& groups, const FourierLines<const T>& lines, std::int64_t length, T sign) {
  constexpr std::int64_t lanes = register_lanes<T>;
  const std::int64_t full = column_groups(lines);
  const std::int64_t parts = row_parts(lines, length);
  if (full > 0)
    (lines.imaginary == 1 ? gather_columns<true, T> : gather_columns<false, T>)({groups.data, full, groups.pitch},
                                                                                lines, length, sign);
  for (std::int64_t group = full; group < groups.count; ++group) {
    T* const points = groups.data + group * groups.pitch * point_size<T>;
    const auto own = lines.part(group * lanes, std::min(lanes, lines.count - group * lanes));
    if (parts == 0) gather_singly(points, own, length, sign);
    if (parts != 0) (parts == 2 ? gather_rows<2, T> : gather_rows<1, T>)(points, own, length, sign);
  }
}

template <class T>
void scatter_points(const FourierLines<T>& lines, const FourierGroups<T>& groups, const std::uint32_t* places,
                    std::int64_t length, PartFactors<T> factors) {
  constexpr std::int64_t lanes = register_lanes<T>;
  const std::int64_t full = column_groups(lines);
  const std::int64_t parts = row_parts(lines, length);
  if (full > 0)
    (lines.imaginary == 1 ? scatter_columns<true, T> : scatter_columns<false, T>)(lines,
                                                                                  {groups.data, full, groups.pitch},
                                                                                  places, length, factors);
  for (std::int64_t group = full; group < groups.count; ++group) {
    const T* const points = groups.data + group * groups.pitch * point_size<T>;
    const auto own = lines.part(group * lanes, std::min(lanes, lines.count - group * lanes));
    if (parts == 0) scatter_singly(own, points, places, length, factors);
    if (parts != 0) (parts == 2 ? scatter_rows<2, T> : scatter_rows<1, T>)(own, points, places, length, factors);
  }
}

}  // namespace tenspan::detail::TENSPAN_TARGET
