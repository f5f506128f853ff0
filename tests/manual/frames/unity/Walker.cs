using System;
using Tenspan.Samples;

// sample docs/unity.md 1
