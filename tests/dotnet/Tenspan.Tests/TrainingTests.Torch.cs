using TorchSharp;
using TorchSharp.Modules;
using static TorchSharp.torch.optim;

namespace Tenspan.Tests;

public sealed partial class TrainingTests
{
    private static readonly Dictionary<string, (OptimizerOptions, MakeTheirs)> Methods = new()
    {
        ["SGD"] = (new SgdOptions { Rate = 0.1 }, weights => SGD(weights, 0.1)),
        ["Nesterov"] = (
            new SgdOptions { Rate = 0.1, Momentum = 0.9, Nesterov = true, WeightDecay = 0.1 },
            weights => SGD(weights, 0.1, 0.9, weight_decay: 0.1, nesterov: true)),
        ["Adagrad"] = (
            new AdagradOptions { InitialAccumulator = 0.5 },
            weights => Adagrad(weights, initial_accumulator_value: 0.5)),
        ["Adam"] = (new AdamOptions { Beta1 = 0.8, Beta2 = 0.9 }, weights => Adam(weights, beta1: 0.8, beta2: 0.9)),
        ["AdamW"] = (
            new AdamOptions { WeightDecay = 0.1, Decoupled = true },
            weights => AdamW(weights, beta2: 0.999, weight_decay: 0.1)),
    };

    private delegate torch.optim.Optimizer MakeTheirs(Parameter[] weights);

    public static TheoryData<string> Names => [.. Methods.Keys];

    [Theory]
    [MemberData(nameof(Names))]
    public void StepsAgreeWithTorchAcrossACheckpoint(string name)
    {
        using IDisposable scope = torch.NewDisposeScope();
        TensorRandom random = new(4);
        (OptimizerOptions options, MakeTheirs make) = Methods[name];
        NativeTensor<double> weights = random.Normal<double>([3, 5]);
        Parameter expected = new(weights.CopyToTorchTensor());
        torch.optim.Optimizer theirs = make([expected]);
        Optimizer<double> ours = Optimizer.Create(weights, options);
        for (int step = 0; step < 6; step++)
        {
            if (step == 3)
            {
                Dictionary<string, AnyTensor> saved = ours.SaveState("first.");
                ours = Optimizer.Create(weights = Zeros<double>([3, 5]), options);
                ours.LoadState(saved, "first.");
            }

            NativeTensor<double> gradient = random.Normal<double>([3, 5]);
            expected.grad = gradient.CopyToTorchTensor();
            theirs.step();
            if (step % 2 == 0) ours.Step(gradient);
            else ours.Step(gradient.ToSparse(TensorLayout.RowSparse));
        }

        Assert.Equal(6, ours.Steps);
        Near(expected.data<double>().ToArray(), weights.ToArray(), 1e-9);
    }
}
