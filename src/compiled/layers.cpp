#include "rows.hpp"
#include "tenspan/cpu/layers/attention.hpp"
#include "tenspan/cpu/layers/conv.hpp"
#include "tenspan/cpu/layers/gradients/activation.hpp"
#include "tenspan/cpu/layers/gradients/normalise.hpp"
#include "tenspan/cpu/layers/normalise.hpp"
#include "tenspan/cpu/layers/pool.hpp"
#include "tenspan/cpu/layers/recurrent.hpp"
#include "tenspan/cpu/layers/resample.hpp"
#include "tenspan/cpu/vision/grid_sample.hpp"
#include "tenspan/cpu/vision/pixels.hpp"
#include "tenspan/cpu/vision/regions.hpp"
#include "tenspan/cpu/vision/suppression.hpp"

namespace tenspan::detail {

namespace {

[[maybe_unused]] void provide_layers() {
  each_type(CompiledFloats{}, []<class T> {
    provide<PlaneLoops<T>, TileLoop<T>, ActivationLoop<T>, DepthwiseLoops<T>, WinogradLoops<T>, PoolLoops<T>,
            AttentionLoops<T>, NormalisationLoop<T>, ResampleLoop<T>, CellLoop<CellKind::lstm, T>,
            CellLoop<CellKind::gru, T>, CellLoop<CellKind::plain, T>, SlopeLoop<T>, NormGradientLoop<T>>();
    provide<GridLoop<T>, RegionLoop<T>, SuppressionLoops<T>>();
  });
  provide<PixelLoops<float>>();
}

}  // namespace

}  // namespace tenspan::detail
