// The graph of version-1.safetensors. Neither may ever change.
graph.def @variables {
  graph.constant @w0 = dense<[[0.5, -1.0, 2.0], [3.0, 4.0, 1.0e-3]]> : tensor<2x3xf32>
  graph.constant @count0 = dense<-7> : tensor<i64>
  graph.constant @mask0 = dense<[true, false, true]> : tensor<3xi1>
  graph.constant @brain0 = dense<[1.5, -256.0]> : tensor<2xbf16>
  graph.constant @bytes0 = dense<[255, 1]> : tensor<2xui8>
  graph.constant @empty0 = dense<> : tensor<0x2xf64>
  graph.constant @half0 = dense<0.25> : tensor<f16>
  graph.constant @short0 = dense<-300> : tensor<i16>
  graph.variable @"layer/w" : tensor<2x3xf32> = @w0
  graph.variable @count : tensor<i64> = @count0
  graph.variable @mask : tensor<3xi1> = @mask0
  graph.variable @brain : tensor<2xbf16> = @brain0
  graph.variable @"gr\C3\B6\C3\9Fe \22" : tensor<2xui8> = @bytes0
  graph.variable @empty : tensor<0x2xf64> = @empty0
  graph.variable @__metadata__ : tensor<f16> = @half0
  graph.variable @"\FF" : tensor<i16> = @short0
  graph.variable @unset : tensor<i32>
  graph.initializer @init
  graph.read @bytes = @"gr\C3\B6\C3\9Fe \22"
  graph.read @short = @"\FF"
  graph.entry @show fetches [@"layer/w", @count, @mask, @brain, @bytes, @empty, @__metadata__, @short]
}
