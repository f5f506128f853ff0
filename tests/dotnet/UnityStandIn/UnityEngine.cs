// As much of Unity's API as the sample and the manual use.
using System;

namespace UnityEngine
{
    public class MonoBehaviour
    {
        public Transform transform { get; } = new();
    }

    public sealed class Transform
    {
        public Vector3 position;

        public void Translate(float x, float y, float z) =>
            position = new() { x = position.x + x, y = position.y + y, z = position.z + z };
    }

    public struct Vector3
    {
        public float x, y, z;
    }

    public sealed class TextAsset
    {
        public byte[] bytes = Array.Empty<byte>();
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class MinAttribute : Attribute
    {
        public MinAttribute(float min) { }
    }
}
