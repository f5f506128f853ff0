using TorchSharp;
using static TorchSharp.torch.nn.functional;
using Tensor = TorchSharp.torch.Tensor;

namespace Tenspan.Tests;

public sealed class LayerTests : LeakChecked
{
    [Fact]
    public void LayersWithWeightsAgreeWithTorch()
    {
        using IDisposable scope = torch.NewDisposeScope();
        Tensor x = Normal(2, 4, 9, 7), weight = Normal(4, 2, 3, 2), bias = Normal(4), matrix = Normal(4, 7);
        Same(gelu(linear(x, matrix, bias)), Layer.Linear(Ours(matrix), Ours(bias), Activation.Gelu).Run(Ours(x)));
        ConvOptions options = new() { Stride = [2, 1], Padding = [1, 0], Dilation = [1, 3], Groups = 2 };
        using Layer<double> conv =
            Layer.Conv(Ours(weight), Ours(bias), options with { Activation = Activation.Elu(2) });
        Tensor expected = elu(conv2d(x, weight, bias, [2, 1], [1, 0], [1, 3], 2), 2);
        Parallel.For(0, 8, _ => Same(expected, conv.Run(Ours(x), Zeros<double>(expected.shape))));
        Same(
            conv_transpose2d(x, weight, null, [2, 3], [1, 0], [1, 2]),
            Layer.ConvTranspose(
                Ours(weight), null, new() { Stride = [2, 3], Padding = [1, 0], OutputPadding = [1, 2] }).Run(Ours(x)));
        Refuses<ArgumentException>("(batch, 4)", () => conv.Run(Ours(weight)));
        Refuses<ArgumentException>("stride", () => Layer.Conv(Ours(weight), null, new() { Stride = [0] }));
    }

    [Fact]
    public void FunctionsAgreeWithTorch()
    {
        using IDisposable scope = torch.NewDisposeScope();
        Tensor x = Normal(2, 4, 9, 7), row = Normal(7), weight = Normal(4), bias = Normal(4), mask = Normal(9, 9);
        Same(max_pool2d(x, [3, 2], [2, 2], ceil_mode: true),
            Layer.MaxPool(Ours(x), new([3, 2]) { Stride = [2], CeilMode = true }));
        Same(avg_pool2d(x, [3, 3], [3, 3], [1, 1], false, false),
            Layer.AveragePool(Ours(x), new([3]) { Padding = [1], CountPadding = false }));
        Same(x.amax([2, 3], true), Layer.GlobalMaxPool(Ours(x)));
        Same(x.mean([2, 3], true), Layer.GlobalAveragePool(Ours(x)));
        Same(interpolate(x, [5, 12], mode: torch.InterpolationMode.Bicubic, align_corners: true),
            Layer.Resize(Ours(x), [5, 12], Interpolation.Cubic, ResizeAlignment.Corners));
        Same(layer_norm(x, [7], row), Layer.LayerNorm(Ours(x), Ours(row)));
        Same(x * (x.square().mean([3], true) + 0.5).rsqrt() * row, Layer.RmsNorm(Ours(x), Ours(row), 0.5));
        Same(group_norm(x, 2, weight, bias), Layer.GroupNorm(Ours(x), 2, Ours(weight), Ours(bias)));
        Same(group_norm(x, 4), Layer.InstanceNorm(Ours(x)));
        Same(batch_norm(x, bias, weight.abs(), weight),
            Layer.BatchNorm(Ours(x), Ours(bias), Ours(weight.abs()), Ours(weight)));
        Same(scaled_dot_product_attention(x, x, x, mask), Layer.Attention(Ours(x), Ours(x), Ours(x), Ours(mask)));
        Same(x.clamp(-1, 0.5), Layer.Activate(Ours(x), Activation.Clamp(-1, 0.5)));
        Same(torch.where(x < 0, x * row, x), Layer.PRelu(Ours(x), Ours(row)));
    }

    [Fact]
    public void RecurrentLayersAgreeWithTorch()
    {
        static RecurrentWeights<double> WeightsOf(torch.nn.Module module, int first)
        {
            NativeTensor<double>[] all = [.. module.parameters().Skip(first).Select(part => Ours(part))];
            return new(all[0], all[1], all[2], all[3]);
        }

        using IDisposable scope = torch.NewDisposeScope();
        Tensor x = Normal(5, 2, 3);
        var lstm = torch.nn.LSTM(3, 4, bidirectional: true, batchFirst: true).to(torch.float64);
        var (outputs, state) =
            Layer.Lstm(WeightsOf(lstm, 0), WeightsOf(lstm, 4), new() { BatchFirst = true }).Run(Ours(x));
        Same(lstm.call(x).Item1, outputs);
        Same(lstm.call(x).Item3, state.Cell!);
        var gru = torch.nn.GRU(3, 4).to(torch.float64);
        using RecurrentLayer<double> ours = Layer.Gru(WeightsOf(gru, 0));
        Same(gru.call(x).Item2, ours.Run(Ours(x)[2..], ours.Run(Ours(x), lengths: [2, 2]).State).State.Hidden);
        Refuses<ArgumentException>("(1, 2, 4)", () => ours.Run(Ours(x), new(state.Hidden)));
    }

    [Fact]
    public void AGruMayResetItsStateBeforeTheProduct()
    {
        using IDisposable scope = torch.NewDisposeScope();
        Tensor x = Normal(5, 2, 3), input = Normal(12, 3), hidden = Normal(12, 4);
        Tensor[] byState = hidden.chunk(3);
        Tensor state = torch.zeros(2, 4, torch.float64);
        foreach (Tensor step in x.unbind())
        {
            Tensor[] gates = linear(step, input).chunk(3, 1);
            Tensor reset = (gates[0] + linear(state, byState[0])).sigmoid();
            Tensor update = (gates[1] + linear(state, byState[1])).sigmoid();
            state = update * state + (1 - update) * (gates[2] + linear(reset * state, byState[2])).tanh();
        }

        using RecurrentLayer<double> ours =
            Layer.Gru<double>(new(Ours(input), Ours(hidden)), options: new() { ResetFirst = true });
        Same(state.unsqueeze(0), ours.Run(Ours(x)).State.Hidden);
    }

    [Fact]
    public void SequencesArePackedAndPaddedAgain()
    {
        NativeTensor<int> packed = Layer.PackSequences(Create(new[,] { { 1, 2 }, { 9, 3 } }), [1, 2]);
        Assert.Equal([2, 1, 3], packed.ToArray());
        Assert.Equal([1, 0, 0, 2, 3, 0], Layer.UnpackSequences(packed, [1, 2], batchFirst: true, steps: 3).ToArray());
    }

    private static Tensor Normal(params long[] shape) =>
        new TensorRandom((ulong)shape.Sum()).Normal<double>(shape).CopyToTorchTensor();

    private static NativeTensor<double> Ours(Tensor tensor) => tensor.AsNativeTensor<double>();

    private static void Same(Tensor expected, NativeTensor<double> found)
    {
        Assert.Equal(expected.shape, found.Shape);
        Near(Ours(expected).ToArray(), found.ToArray(), 1e-10);
    }
}
