using System.Numerics;

namespace Tenspan.Tests;

/// <summary>Totals of integers against <see cref="BigInteger"/>'s: each is exact, or else refused.</summary>
public sealed class IntegerTotalTests : LeakChecked
{
    [Fact]
    public void ASumOfBytesThatDoesNotFitNamesLongSum()
    {
        NativeTensor<byte> x = Create<byte>([200, 200]);
        Refuses<OverflowException>("LongSum", () => Sum(x));
        Assert.Equal(400, LongSum(x).ToScalar());
    }

    [Fact]
    public void EachTotalAlongAnAxisIsChecked()
    {
        NativeTensor<byte> x = Create<byte>([200, 1, 100, 2], [2, 2]);
        Assert.Equal([201, 102], Sum(x, 1).ToArray());
        Assert.Equal([200, 200], Product(x, 1).ToArray());
        Assert.Throws<OverflowException>(() => Sum(x, 0));
        Assert.Throws<OverflowException>(() => Sum(x, [0, 1], keepAxes: true));
        Assert.Throws<OverflowException>(() => Product(x.Transpose(), 1));
    }

    [Fact]
    public void OnlyTheTotalNeedsToFit()
    {
        Assert.Equal(long.MaxValue, Sum(Create([long.MaxValue, long.MaxValue, -long.MaxValue])).ToScalar());
        Assert.Equal(0, Product(Concatenate([Full([40], long.MaxValue), Create([0L])])).ToScalar());
        Assert.Equal(0, Dot(Create([100_000, 100_000]), Create([100_000, -100_000])).ToScalar());
        Assert.Equal((0, 1), (Sum(Zeros<int>([0])).ToScalar(), Product(Zeros<int>([0])).ToScalar()));
    }

    [Fact]
    public void AnOverflowThatRoundingHidesIsRefused()
    {
        const long Huge = 1L << 62, Half = 1L << 32;
        Assert.Throws<OverflowException>(() => Dot(Create([Huge, Half, Huge]), Create([Huge, Half, -Huge])));
    }

    [Fact]
    public void ARefusalLeavesTheDestinationAsItWas()
    {
        NativeTensor<int> x = Full([2, 2], int.MaxValue), destination = Full([2, 2], 7);
        Assert.Throws<OverflowException>(() => CumulativeSum(x, 0, destination));
        Assert.Throws<OverflowException>(() => MatMul(x, x, destination));
        Assert.Throws<OverflowException>(() => ScatterAdd(destination, Zeros<long>([2, 2]), x, 0, destination));
        Assert.Equal([7, 7, 7, 7], destination.ToArray());
        Assert.Same(destination, MatMul(x, Identity<int>(2), destination));
        Assert.Equal(x.ToArray(), destination.ToArray());
    }

#if NET
    [Fact]
    public void EveryTypeIsExactOrRefused()
    {
        CheckAtTheLimits<sbyte>();
        CheckAtTheLimits<short>();
        CheckAtTheLimits<int>();
        CheckAtTheLimits<long>();
        CheckAtTheLimits<byte>();
        CheckAtTheLimits<ushort>();
        CheckAtTheLimits<uint>();
        CheckAtTheLimits<ulong>();
    }

    private static void CheckAtTheLimits<T>() where T : unmanaged, IBinaryInteger<T>, IMinMaxValue<T>
    {
        T two = T.One + T.One, root = T.One << (4 * T.Zero.GetByteCount());
        T[] edges = [T.MinValue, T.MaxValue, T.MaxValue / two, T.AllBitsSet, T.Zero, T.One, two, root, root - T.One];
        foreach (T first in edges)
        {
            foreach (T second in edges)
            {
                using TensorScope scope = new();
                CheckTotals(first, second);
                if (first.GetByteCount() >= sizeof(int)) CheckProducts(first, second);
            }
        }
    }

    private static void CheckTotals<T>(T first, T second) where T : unmanaged, IBinaryInteger<T>
    {
        BigInteger a = BigInteger.CreateChecked(first), b = BigInteger.CreateChecked(second);
        NativeTensor<T> x = Create([first, second]);
        ExactOrRefused([a + b], () => Sum(x));
        ExactOrRefused([a + b], () => LongSum(x));
        ExactOrRefused([a * b], () => Product(x));
        ExactOrRefused([a, a + b], () => CumulativeSum(x));
        ExactOrRefused([a, a * b], () => CumulativeProduct(x));
        ExactOrRefused([1 + a + b], () => ScatterAdd(Ones<T>([1]), Create([0, 0]), x));
    }

    private static void CheckProducts<T>(T first, T second) where T : unmanaged, IBinaryInteger<T>
    {
        BigInteger total = BigInteger.CreateChecked(first) * BigInteger.CreateChecked(second) + 1;
        NativeTensor<T> x = Create([first, T.One]), y = Create([second, T.One]);
        ExactOrRefused([total], () => Dot(x, y));
        ExactOrRefused([total], () => MatMul(x.Unsqueeze(0), y.Unsqueeze(1)));
        ExactOrRefused([total], () => Einsum<T>("i,i->", [x, y]));
    }

    private static void ExactOrRefused<T>(BigInteger[] expected, Func<NativeTensor<T>> total)
        where T : unmanaged, IBinaryInteger<T>
    {
        if (expected.All(value => BigInteger.CreateChecked(T.CreateSaturating(value)) == value))
        {
            Assert.Equal(expected, total().ToArray().Select(BigInteger.CreateChecked));
        }
        else
        {
            Refuses<OverflowException>(typeof(T).Name, () => total());
        }
    }
#endif
}
