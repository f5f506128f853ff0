using TorchSharp;

namespace Tenspan.Tests;

public sealed class GradientTests : LeakChecked
{
    private readonly TensorRandom random = new(5);

    [Fact]
    public void ViewsAndOpsGiveTorchsGradients()
    {
        using IDisposable scope = torch.NewDisposeScope();
        NativeTensor<double> x = Variable(4, 6), y = Variable(3);
        NativeTensor<double> part = x.Transpose()[1..4].Reverse(0).Permute(1, 0).Reshape(2, 2, 3);
        NativeTensor<double> loss = Sum(Tanh(part * y.BroadcastTo(2, 3) + 1) / 2) + Max(x[0, ..]);
        using Gradients gradients = loss.Backward();

        torch.Tensor theirX = Theirs(x), theirY = Theirs(y);
        torch.Tensor theirPart = theirX.t()[1..4].flip(0).permute(1, 0).reshape(2, 2, 3);
        (((theirPart * theirY + 1).tanh() / 2).sum() + theirX[0].max()).backward();
        Near(Values(theirX.grad!), gradients.Of(x).ToArray());
        Near(Values(theirY.grad!), gradients.Of(y).ToArray());
    }

    [Fact]
    public void LayersOfVariablesFollowTorchThroughTraining()
    {
        using IDisposable scope = torch.NewDisposeScope();
        NativeTensor<double>[] ours = [Variable(12, 2), Variable(12, 3), Variable(12), Variable(12)];
        NativeTensor<double> readout = Variable(1, 3), input = random.Normal<double>([5, 4, 2]);
        using RecurrentLayer<double> lstm = Layer.Lstm<double>(new(ours[0], ours[1], ours[2], ours[3]));
        using Layer<double> linear = Layer.Linear(readout);
        Optimizer<double>[] optimizers =
            [.. ours.Append(readout).Select(own => Optimizer.Create(own, new SgdOptions { Rate = 0.1 }))];

        TorchSharp.Modules.LSTM theirs = torch.nn.LSTM(2, 3, dtype: torch.float64);
        theirs.load_state_dict(
            ((string[])["weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0"])
            .Zip(ours.Select(own => own.CopyToTorchTensor())).ToDictionary());
        TorchSharp.Modules.Parameter theirReadout = new(readout.CopyToTorchTensor());
        torch.optim.Optimizer theirOptimizer = torch.optim.SGD([.. theirs.parameters(), theirReadout], 0.1);
        for (int step = 0; step < 20; step++)
        {
            NativeTensor<double> miss = linear.Run(lstm.Run(input).Outputs) - 1;
            NativeTensor<double> loss = Average(miss * miss);
            using Gradients gradients = loss.Backward();
            foreach (Optimizer<double> optimizer in optimizers) optimizer.Step(gradients);

            theirOptimizer.zero_grad();
            torch.Tensor theirLoss =
                (theirs.call(input.CopyToTorchTensor()).Item1.matmul(theirReadout.t()) - 1).square().mean();
            theirLoss.backward();
            theirOptimizer.step();
            Near([theirLoss.item<double>()], [loss.ToScalar()], 1e-10);
        }
    }

    [Fact]
    public void AConvolutionAndABatchNormGiveTorchsGradients()
    {
        using IDisposable scope = torch.NewDisposeScope();
        NativeTensor<double> images = Variable(3, 2, 5, 5), filters = Variable(4, 2, 3, 3), gain = Variable(4);
        NativeTensor<double> mean = Zeros<double>([4]), variance = Full([4], 1.0);
        using Layer<double> conv = Layer.Conv(filters);
        using Gradients gradients =
            Sum(Sin(Layer.BatchNormTraining(conv.Run(images), mean, variance, gain))).Backward();

        torch.Tensor[] theirs = [Theirs(images), Theirs(filters), Theirs(gain)];
        torch.Tensor theirMean = torch.zeros(4, torch.float64), theirVariance = torch.ones(4, torch.float64);
        torch.nn.functional.batch_norm(
            torch.nn.functional.conv2d(theirs[0], theirs[1]), theirMean, theirVariance, theirs[2], training: true)
            .sin().sum().backward();
        Near(Values(theirVariance), variance.ToArray());
        foreach ((NativeTensor<double> own, torch.Tensor their) in new[] { images, filters, gain }.Zip(theirs))
        {
            Near(Values(their.grad!), gradients.Of(own).ToArray(), 1e-10);
        }
    }

    [Fact]
    public void LookupsGiveASparseGradientThatMovesOnlyTheirRows()
    {
        NativeTensor<double> table = Full([5, 2], 1.0).AsVariable(), unused = Variable(2);
        using Gradients gradients = Sum(Take(table, Create<long>([3, 1, 3]))).Backward();
        Assert.Equal(TensorLayout.RowSparse, gradients.Find(table)!.Layout);
        Assert.Null(gradients.Find(unused));
        Assert.Equal([0, 0], gradients.Of(unused).ToArray());
        using Optimizer<double> optimizer = Optimizer.Create(table, new SgdOptions { Rate = 0.5, WeightDecay = 1 });
        optimizer.Step(gradients);
        Assert.Equal([1, 0, 1, -0.5, 1], table[.., 0].ToArray());
    }

    [Fact]
    public void ASeedWeighsTheOutputAndAKeptGraphServesTwice()
    {
        NativeTensor<double> x = Create([1.0, 2]).AsVariable(), squares = x * x.Detach() * x;
        Assert.Equal((true, false), (squares.IsVariable, squares.Detach().IsVariable));
        Assert.Equal([2, 80], squares.Backward(Create([1.0, 10]), keepGraph: true).Of(x).ToArray());
        Assert.Equal([2, 8], Sum(squares).Backward().Of(x).ToArray());
        Refuses<ArgumentException>("keep_graph", () => Sum(squares).Backward());
    }

    [Fact]
    public void WhatWouldLoseOrSpoilAGradientIsRefused()
    {
        NativeTensor<double> x = Variable(3), plain = Full([3], 2.0);
        Refuses<ArgumentException>("detach", () => Add(plain, x, plain));
        Refuses<ArgumentException>("detach", () => plain[..] = x);
        Refuses<InvalidOperationException>("read-only", () => (x * 2)[1..].Fill(0));
        Refuses<ArgumentException>("one element", () => (x * 2).Backward());
        Refuses<ArgumentException>("constant", () => Sum(plain).Backward());
        Refuses<ArgumentException>("int64", () => Create<long>([1]).AsVariable());
        NativeTensor<double> loss = Sum(x * plain);
        plain += 1;
        Refuses<ArgumentException>("written", () => loss.Backward());
    }

    private static torch.Tensor Theirs(NativeTensor<double> variable) => variable.CopyToTorchTensor().requires_grad_();

    private static double[] Values(torch.Tensor tensor) => [.. tensor.contiguous().data<double>()];

    private NativeTensor<double> Variable(params long[] shape) => random.Normal<double>(shape).AsVariable();
}
