namespace Tenspan.Tests;

public sealed partial class TrainingTests : LeakChecked
{
    [Fact]
    public void ASparseFtrlStepMovesOnlyItsRows()
    {
        NativeTensor<double> weights = Zeros<double>([3, 1]);
        using Optimizer<double> ftrl =
            Optimizer.Create(weights, new FtrlOptions { Alpha = 0.5, Beta = 1, L1 = 1, L2 = 2 });
        ftrl.Step(SparseTensor.RowSparse([3, 1], Create([0, 2]), Create([3, 0.5], [2, 1])));
        Near([-(3 - 1) / ((1 + 3) / 0.5 + 2), 0, 0], weights.ToArray());
    }

    [Fact]
    public void OptionsThatAreLeftOutKeepTheirValuesAndAreSaved()
    {
        (NativeTensor<double> weights, NativeTensor<double> one) = (Ones<double>([1]), Ones<double>([1]));
        using Optimizer<double> sgd = Optimizer.Create(weights, new SgdOptions { Rate = 0.1, Momentum = 0.9 });
        sgd.Step(one);
        Dictionary<string, AnyTensor> saved = sgd.SaveState();
        sgd.Options = new SgdOptions { Rate = 0.05 };
        sgd.Step(one);
        Near([0.805], weights.ToArray());
        Assert.Equal(new SgdOptions { Rate = 0.05, Momentum = 0.9 }, sgd.Options);

        using Optimizer<double> resumed = Optimizer.Create(weights, new SgdOptions());
        sgd.Options = resumed.Options;
        Assert.Equal(new SgdOptions(), sgd.Options);
        resumed.LoadState(saved);
        resumed.Step(one);
        Near([0.71], weights.ToArray());
        saved["sgd.options.rate"] = Scalar(-1.0);
        Refuses<ArgumentException>("rate", () => resumed.LoadState(saved));
        Near([0.71], weights.ToArray());
    }

    [Fact]
    public void FtrlTellsAnEditedWeightFromNewOptions()
    {
        NativeTensor<double> weights = Zeros<double>([2]);
        using Optimizer<double> ftrl = Optimizer.Create(weights, new FtrlOptions { Alpha = 1 });
        ftrl.Step(Create([3.0, 3]));
        weights[0] = 5;
        ftrl.Options = new FtrlOptions { L1 = 1 };
        ftrl.Step(Create([1e-9, 1e-9]));
        // The edit made z = -5 * (1 + 3), and the other z is still 3.
        Near([(20 - 1) / 4.0, -(3 - 1) / 4.0], weights.ToArray(), 1e-8);
        weights[1] = 7;
        ftrl.Step(Create([1e-9, 1e-9]));
        Near([(20 - 1) / 4.0, 7], weights.ToArray(), 1e-8);
    }

    [Fact]
    public void StateInTheFirstFormatResumes()
    {
        string path = Path.Combine(AppContext.BaseDirectory, "optimizer_state_1.safetensors");
        using TensorArchive file = TensorFile.OpenSafetensors(path);
        Dictionary<string, AnyTensor> saved = file.LoadAll();
        foreach ((string name, OptimizerOptions options) in new (string, OptimizerOptions)[]
        {
            ("ftrl", new FtrlOptions { L1 = 0.3 }), ("adagrad", new AdagradOptions { Rate = 0.1 }),
            ("adam", new AdamOptions { Rate = 0.1 }), ("sgd", new SgdOptions { Momentum = 0.9 }),
        })
        {
            NativeTensor<float> weights = Zeros<float>([5, 3]);
            using Optimizer<float> optimizer = Optimizer.Create(weights, options);
            optimizer.LoadState(saved);
            for (int step = 7; step < 20; step++)
            {
                float[] values = [.. Enumerable.Range(0, 9).Select(index => (float)(index * (1.7 + step) / 8 - step))];
                optimizer.Step(SparseTensor.RowSparse([5, 3], Create([step % 5, 3, step % 2]), Create(values, [3, 3])));
            }

            Near([.. saved[$"later.{name}.weights"].As<float>().ToArray()], [.. weights.ToArray()], 1e-5);
        }
    }

    [Fact]
    public void BadSettingsGradientsAndStateChangeNothing()
    {
        NativeTensor<float> weights = Ones<float>([2]);
        Optimizer<float> adam = Optimizer.Create(weights, new AdamOptions());
        Dictionary<string, AnyTensor> saved = adam.SaveState();
        (saved["adam.weights"], saved["adam.mean"]) = (Zeros<float>([2]), Zeros<float>([3]));
        Refuses<ArgumentException>("adam.mean", () => adam.LoadState(saved));
        Assert.Throws<ArgumentException>(() => adam.Step(Ones<float>([3])));
        Assert.Throws<ArgumentException>(() => adam.Options = new AdamOptions { Rate = -1 });
        Assert.Throws<ArgumentException>(() => adam.Options = new SgdOptions());
        Assert.Equal((0, new AdamOptions()), (adam.Steps, adam.Options));
        Assert.Equal([1, 1], weights.ToArray());
    }

    [Fact]
    public void LossesGiveTheirGradients()
    {
        NativeTensor<double> logits = Create([0, Math.Log(3)]);
        (NativeTensor<double> loss, NativeTensor<double> slope) = Losses.Logistic(logits, Create([0.0, 1]));
        Near([Math.Log(2), -Math.Log(0.75), 0.5, -0.25], [.. loss.ToArray(), .. slope.ToArray()]);
        (loss, slope) = Losses.SoftMaxCrossEntropy(logits.Reshape(1, 2), Create([0]));
        Near([Math.Log(4), -0.75, 0.75], [.. loss.ToArray(), .. slope.ToArray()]);
        (loss, slope) = Losses.SquaredDistance(Create([3.0, 1]), Create([1.0, 2]));
        Near([5, 4, -2], [.. loss.ToArray(), .. slope.ToArray()]);
    }
}
