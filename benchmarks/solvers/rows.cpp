// Each matrix is positive definite, of doubles, and has both triangles. The inputs are its offsets, its columns and its
// values, and the right-hand side. The output is the solution.

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <string>
#include <tenspan/io/matrix_market.hpp>
#include <vector>

#include "solvers/steps.hpp"
#include "support/problem.hpp"

namespace bench {
namespace {

struct System {
  std::string title;
  std::int64_t side;
  std::int64_t entries;
  std::function<void(std::int32_t* offsets, std::int32_t* columns, double* values)> fill;
};

/// The seven-point stencil on a box.
System laplacian(std::int32_t depth, std::int32_t height, std::int32_t width) {
  const std::int32_t layer = height * width;
  const std::int32_t side = depth * layer;
  const auto fill = [=](std::int32_t* offsets, std::int32_t* columns, double* values) {
    std::int32_t count = 0;
    for (std::int32_t point = 0; point < side; offsets[++point] = count) {
      const auto add_if = [&](bool is_inside, std::int32_t step) {
        if (!is_inside) return;
        columns[count] = point + step;
        values[count++] = step == 0 ? 6 : -1;
      };
      add_if(point >= layer, -layer);
      add_if(point % layer >= width, -width);
      add_if(point % width > 0, -1);
      add_if(true, 0);
      add_if(point % width + 1 < width, 1);
      add_if(point % layer + width < layer, width);
      add_if(point + layer < side, layer);
    }
  };
  return {"Laplacian, " + text({depth, height, width}), side, 7 * side - 2 * (layer + depth * height + depth * width),
          fill};
}

System from_file(const std::filesystem::path& path) {
  const auto matrix = tenspan::io::load_matrix_market<double>(path);
  return {path.stem().string(), matrix.extent(0), matrix.nnz(),
          [=](std::int32_t* offsets, std::int32_t* columns, double* values) {
            std::copy_n(matrix.row_offsets().data(), matrix.extent(0) + 1, offsets);
            std::copy_n(matrix.column_indices().data(), matrix.nnz(), columns);
            std::copy_n(matrix.values().data(), matrix.nnz(), values);
          }};
}

Work solve_by(const std::string& operation, const std::string& title, const System& system) {
  const Operand vector{Extents{system.side}, Element::float64};
  Work work{operation,
            title + ", " + system.title,
            {{Extents{system.side + 1}, Element::int32, Values::zero},
             {Extents{system.entries}, Element::int32, Values::zero},
             {Extents{system.entries}, Element::float64},
             vector},
            vector,
            1e-6};
  work.arrange = [fill = system.fill](const Problem& problem) {
    fill(problem.inputs[0].data<std::int32_t>(), problem.inputs[1].data<std::int32_t>(),
         problem.inputs[2].data<double>());
  };
  work.has_limit = false;
  return work;
}

Work cg(const System& system) { return solve_by("cg", std::to_string(cg_steps) + " iterations of cg", system); }
Work cholesky(const System& system) { return solve_by("sparse_cholesky", "sparse Cholesky", system); }

std::vector<Case> cases() {
  const System cube = laplacian(40, 40, 40);
  std::vector<Case> all{{"cg", cg(cube), cg(laplacian(37, 41, 43))},
                        {"cholesky", cholesky(cube), cholesky(laplacian(19, 23, 29))}};
  const char* data = std::getenv("TENSPAN_TEST_DATA");
  if (data == nullptr || *data == '\0') return all;
  const System real = from_file(std::filesystem::path(data) / "mtx" / "Dubcova1.mtx");
  const System slab = laplacian(2, 89, 97);
  all.push_back({"real_cg", cg(real), cg(slab)});
  all.push_back({"real_cholesky", cholesky(real), cholesky(slab)});
  return all;
}

const Group solvers("solvers", cases());

}  // namespace
}  // namespace bench
