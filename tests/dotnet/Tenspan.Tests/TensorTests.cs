using System.Numerics;

namespace Tenspan.Tests;

public sealed class TensorTests : LeakChecked
{
    private static NativeTensor<int> Matrix => Create(new[,] { { 1, 2, 3 }, { 4, 5, 6 } });

    [Fact]
    public void EveryElementTypeKeepsItsValues()
    {
        static void Check<T>(T value, ElementType type) where T : unmanaged
        {
            NativeTensor<T> tensor = Create([value, default, value]);
            Assert.Equal(type, tensor.ElementType);
            Assert.Equal([value, default, value], tensor.Reverse().Clone().ToArray());
            Assert.Equal([value, value], Full([2], value).AsSpan().ToArray());
            Assert.Equal(value, Operators.Call("Clone", [tensor])[0].As<T>()[2]);
        }

        Check(true, ElementType.Boolean);
        Check(sbyte.MinValue, ElementType.SByte);
        Check(short.MinValue, ElementType.Int16);
        Check(int.MinValue, ElementType.Int32);
        Check(long.MinValue + 1, ElementType.Int64);
        Check(byte.MaxValue, ElementType.Byte);
        Check(ushort.MaxValue, ElementType.UInt16);
        Check(uint.MaxValue, ElementType.UInt32);
        Check(ulong.MaxValue, ElementType.UInt64);
#if NET
        Check(Half.Pi, ElementType.Half);
#endif
        Check((BrainFloat)3.5f, ElementType.BrainFloat);
        Check(MathF.PI, ElementType.Single);
        Check(Math.PI, ElementType.Double);
        Check(new ComplexSingle(1, -2), ElementType.ComplexSingle);
        Check(new Complex(1, -2), ElementType.Complex);
    }

#if NET
    [Fact]
    public void GenericCodeRunsOnEveryNumber()
    {
        static void Check<T>() where T : unmanaged, INumber<T>
        {
            NativeTensor<T> x = Range(T.One, T.CreateChecked(5)).Reshape(2, 2);
            Assert.Equal([2, 7, 7, 17], (x * x.Transpose() + T.One).ConvertTo<int>().ToArray());
            Assert.Equal(T.CreateChecked(10), Sum(Abs(x)).ToScalar());
            Assert.Equal([1, 3, 3, 7], CumulativeSum(x).ConvertTo<int>().ToArray());
            Assert.Equal(3, IndexOfMax(x).ToScalar());
        }

        Action[] checks =
        [
            Check<sbyte>, Check<short>, Check<int>, Check<long>, Check<byte>, Check<ushort>, Check<uint>, Check<ulong>,
            Check<Half>, Check<float>, Check<double>,
        ];
        Assert.All(checks, check => check());
    }
#endif

    [Fact]
    public void IntegerOperatorsAreThoseOfTheLanguage()
    {
        int[] values = [-7, -2, 0, 5, int.MaxValue];
        NativeTensor<int> x = Wrap(values), three = Scalar(3);
        Assert.Equal(values.Select(value => value / 3), (x / 3).ToArray());
        Assert.Equal(values.Select(value => value % 3), (x % 3).ToArray());
        Assert.Equal(values.Select(value => unchecked(3 - value * 2)), (3 - x * 2).ToArray());
        Assert.Equal(values.Select(value => ~value & 3 | -value ^ 3), (~x & three | -x ^ three).ToArray());
        Assert.Equal(values.Select(value => value << 3), ShiftLeft(x, three).ToArray());
        Assert.Equal(values.Select(value => value >> 3), ShiftRight(x, three).ToArray());
        Assert.Equal(values.Select(value => !(value > -3 & value <= 0)), (~(x > -3 & x <= 0)).ToArray());
        Assert.Equal(values.Sum(value => (long)value) + 5, LongSum(x + Create([5, 0, 0, 0, 0])).ToScalar());
    }

    [Fact]
    public void MakersGiveTheirValues()
    {
        Assert.Equal([1, 0, 0, 1], Identity<float>(2).ToArray());
        Assert.Equal([true, true], Ones<bool>([2]).ToArray());
        Assert.Equal([5, 3, 1], Range(5L, 0, -2).ToArray());
        Assert.Equal([0, 0.1f, 0.2f], Range(0, 0.3f, 0.1f).ToArray());
        Assert.Equal(3, Range(1, 1.3, 0.1).Length);
        Assert.Equal([0, 0.5, 1], LinearSpace<double>(0, 1, 3).ToArray());
        Assert.Equal((0, 1), (Scalar(4).Rank, Scalar(4).Length));
        Assert.True(Zeros<int>([3, 0]).AsSpan().IsEmpty);
    }

    [Fact]
    public void SlicesAreThoseOfArrays()
    {
        Random random = new(1);
        int[] values = [.. Enumerable.Range(0, 9)];
        NativeTensor<int> tensor = Wrap(values);
        for (int round = 0; round < 300; round++)
        {
            int start = random.Next(10), end = random.Next(start, 10), step = random.Next(1, 4);
            Range range = round % 2 == 0 ? start..end : ^(9 - start)..^(9 - end);
            IEnumerable<int> Stepped(IEnumerable<int> all) => all.Where((_, index) => index % step == 0);
            Assert.Equal(values[range], tensor[range].ToArray());
            Assert.Equal(Stepped(values[range]), tensor[TensorIndex.Every(step, range)].ToArray());
            Assert.Equal(Stepped(Enumerable.Reverse(values[range])), tensor[TensorIndex.Every(-step, range)].ToArray());
        }
    }

    [Fact]
    public void ViewsAndAssignmentsWriteThrough()
    {
        NativeTensor<int> matrix = Matrix;
        matrix.Transpose()[2, 0] = 30;
        matrix[^1, ^1] = 60;
        matrix[.., 0] = Scalar(0);
        matrix[1, 1..] += 1;
        matrix.Diagonal().Fill(9);
        Assert.Equal([9, 2, 30, 0, 9, 61], matrix.ToArray());
    }

    [Fact]
    public void CompoundAssignmentWritesInPlace()
    {
        int[] values = [2, 4];
        NativeTensor<int> tensor = Wrap(values);
        tensor += tensor.Reverse();
        tensor *= 3;
        tensor -= 2;
        tensor /= Create([2, 4]);
        Assert.Equal([8, 4], values);
        tensor %= 5;
        tensor |= Scalar(8);
        tensor &= Scalar(13);
        tensor ^= Scalar(1);
        Assert.Equal([8, 13], values);
        float[] weights = [1, 1];
        NativeTensor<float> dense = Wrap(weights, [1, 2]);
        dense -= Create([0f, 3], [1, 2]).ToSparse();
        Assert.Equal([1, -2], weights);
    }

    [Fact]
    public void ItPrintsItsElements()
    {
        Assert.Equal(string.Join(Environment.NewLine, "Dense Int32 [2, 3] on cpu", "[[1, 2, 3],", " [4, 5, 6]]"), Matrix.ToString());
        Assert.EndsWith("[0, 1, 2, ..., 997, 998, 999]", Range(0, 1000).ToString(), StringComparison.Ordinal);
    }

    [Fact]
    public void BadShapesAndIndicesAreRefused()
    {
        Refuses<ArgumentException>("does not hold 2", () => Create<int>([1, 2], [3]));
        Refuses<ArgumentException>("does not hold 2", () => Wrap(new int[2], [-1, -2]));
        Refuses<ArgumentException>("does not hold 0", () => Wrap(Array.Empty<int>(), [1L << 32, 1L << 32]));
        Refuses<ArgumentException>("negative", () => Zeros<int>([-1]));
        Refuses<ArgumentException>("12", () => Zeros<int>(new long[13]));
        Refuses<ArgumentException>("(2, 3)", () => Add(Matrix, Matrix.Transpose()));
        Refuses<ArgumentException>("(3, 2)", () => Abs(Matrix, Matrix.Transpose()));
        Refuses<ArgumentException>("takes 2 indices", () => _ = Matrix[0]);
        Refuses<ArgumentOutOfRangeException>("axis 1", () => _ = Matrix[0, 3]);
        Refuses<ArgumentOutOfRangeException>("axis 0", () => _ = Matrix[-1, 0]);
        Refuses<ArgumentOutOfRangeException>("1..4", () => Matrix.Slice(.., 1..4));
        Refuses<InvalidOperationException>("[2, 3]", () => Matrix.ToScalar());
        Assert.Throws<ArgumentOutOfRangeException>(() => Sum(Matrix, 2));
        Assert.Throws<ArgumentOutOfRangeException>(() => Sum(Matrix, int.MaxValue));
        Assert.Throws<ArgumentOutOfRangeException>(() => Matrix.Pin(-1));
        Assert.Throws<ArgumentOutOfRangeException>(() => Matrix.Pin(7));
        Assert.Throws<ArgumentOutOfRangeException>(() => Take(Matrix, Create([2])));
        Assert.Throws<InsufficientMemoryException>(() => Uninitialized<byte>([1L << 50]));
    }

    [Fact]
    public void WrongTypesAndNullsAreRefused()
    {
        Refuses<NotSupportedException>("Decimal", () => Zeros<decimal>([1]));
        Refuses<ArgumentException>("ConvertTo", () => Average(Matrix));
        Refuses<ArgumentException>("int32", () => Exp(Matrix));
        Refuses<InvalidCastException>("Int32", () => Matrix.As<float>());
        Assert.Throws<ArgumentNullException>(() => Add(Matrix, null!));
        Assert.Throws<ArgumentNullException>(() => Sum<int>(null!));
        Assert.Throws<ArgumentNullException>(() => Concatenate<int>([Matrix, null!]));
        Assert.Throws<ArgumentNullException>(() => Wrap((int[])null!));
    }

    [Fact]
    public void SpansThatCannotBeHadNameTheRemedy()
    {
        Refuses<InvalidOperationException>("Clone", () => Matrix.Transpose().AsSpan());
#if NET
        Refuses<InvalidOperationException>("Clone", () => Matrix.Reverse().AsTensorSpan());
#endif
        Refuses<InvalidOperationException>("AsReadOnlySpan", () => Matrix.AsReadOnly().AsSpan());
        using NativeTensor<byte> huge = Uninitialized<byte>([1L << 31]);
        Refuses<InvalidOperationException>("Slice", () => huge.AsSpan());
        Refuses<InvalidOperationException>("Slice", () => huge.ToArray());
        huge[(1L << 31) - 1] = 7;
        Assert.Equal(7, huge[^4..].AsSpan()[3]);
    }

    [Fact]
    public void ReadOnlyElementsCannotBeWritten()
    {
        NativeTensor<int> tensor = Wrap(new ReadOnlyMemory<int>([1, 2]), [2]);
        Assert.Throws<InvalidOperationException>(() => tensor[0] = 0);
        Assert.Throws<InvalidOperationException>(() => tensor[1..].Fill(0));
        Assert.False(TensorMarshal.TryGetArray(tensor, out _, out _));
        Refuses<InvalidOperationException>("Clone", () => Negate(tensor, tensor));
        Refuses<InvalidOperationException>("Clone", () => Scalar(0).CopyTo(tensor));
        Assert.Equal([1, 2], tensor.AsReadOnlySpan());
    }

    [Fact]
    public void ADisposedTensorThrows()
    {
        NativeTensor<int> gone = Matrix;
        gone.Dispose();
        Action[] uses =
        [
            () => _ = gone.Rank, () => _ = gone[0, 0], () => gone.AsSpan(), () => gone.AsMemory(),
#if NET
            () => gone.Lease(),
#endif
            () => gone.Pin(), () => gone.Slice(0), () => gone.Alias(), () => gone.Clone(), () => Add(Matrix, gone),
            () => Negate(Matrix, gone), () => Matrix.CopyTo(gone), () => Operators.Call("Neg", [gone]),
        ];
        Assert.All(uses, use => Assert.Throws<ObjectDisposedException>(use));
    }

    [Fact]
    public void AMissingDeviceIsAnException()
    {
        Assert.Throws<DeviceException>(() => Matrix.To(TensorDevice.Cuda(99)));
        Assert.Throws<DeviceException>(() => Zeros<float>([1], TensorDevice.Cuda(99)));
    }
}
