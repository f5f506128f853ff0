#if !NET10_0_OR_GREATER
using System;
using System.Linq;
using Tenspan;

/// <summary>The usual calls, as C# 9 and C# 12 must be able to write them.</summary>
internal static class OlderLanguage
{
    public static void Check()
    {
        NativeTensor<float> a = NativeTensor.Create(new[] { 1f, 2, 3, 4, 5, 6 }, 2, 3);
        long last = 2;
        a[0, 0] = a[1, 2] + a[^1, 0] + a[1, last] + a.Reshape(1, 2, 3)[0, 0, 1] + a.View(6)[2];
        Expect(a[0, ..], 21, 2, 3);
        a[0, ..] = NativeTensor.Ones<float>(3) + NativeTensor.Zeros<float>(new long[] { 3 });
        Expect(a.Permute(1, 0).Slice(1..), 1, 5, 1, 6);
        Expect(NativeTensor.Sum(a, Axes.Of(0, 1)).BroadcastTo(2), 18, 18);
        Expect(NativeTensor.Concatenate(new[] { NativeTensor.Range(0f, 2), NativeTensor.Create(new[] { 9f }) }), 0, 1, 9);
        Expect(NativeTensor.Stack(new[] { a[1, ^1..], a[0, ..1] }), 6, 1);
        Expect(NativeTensor.Einsum("ij->i", new[] { a }), 3, 15);
        Expect(Fourier.InverseShift(Fourier.Shift(a, 0, 1), 1), 4, 5, 6, 1, 1, 1);
        using TensorOperator top = Operators.Resolve("TopK", new() { ["k"] = 1 });
        Expect(top.Run(NativeTensor.Wrap(new[] { 1f, 7 }, 1, 2))[0].As<float>(), 7);
        using var sgd = Optimizer.Create(a, new SgdOptions { Rate = 1 });
        sgd.Step(NativeTensor.Ones<float>(2, 3));
        NativeTensor<float> before = a;
        a += 1;
        Expect(NativeTensor.Stack(new[] { before[1, ..1], a[1, ..1] }), 3, 4);
#if NET
        Expect(NativeTensor.Create([1f, 2], [2, 1]).Reshape([2]) + NativeTensor.Zeros<float>([2]), 1, 2);
        Expect(NativeTensor.Concatenate([NativeTensor.Create(new[] { 1f }, [1]), NativeTensor.Wrap(new[] { 2f }, [1])]), 1, 2);
        using TensorLease<float> lease = a.Lease();
        Expect(NativeTensor.Create(lease.ReadOnlySpan[3..]), 4, 5, 6);
#endif
    }

    private static void Expect(NativeTensor<float> found, params float[] expected)
    {
        if (!found.ToArray().SequenceEqual(expected)) throw new InvalidOperationException($"Unexpected: {found}");
    }
}
#endif
