// Fetching a placeholder shows what was fed to it.
graph.def @placeholders {
  graph.placeholder @scalar : tensor<f32>
  graph.placeholder @pair : tensor<2xi32>
  graph.placeholder @matrix : tensor<?x3xf32>
  graph.placeholder @bools : tensor<?xi1>
  graph.placeholder @bytes : tensor<?xi8>
  graph.placeholder @huge : tensor<?xui64>
  graph.placeholder @halves : tensor<?xf16>
  graph.placeholder @brains : tensor<?xbf16>
  graph.placeholder @doubles : tensor<?xf64>

  graph.placeholder @gray : tensor<?x?xui8>
  graph.placeholder @deep : tensor<?x?xui16>
  graph.placeholder @signed : tensor<?x?xi8>
  graph.placeholder @labels : tensor<?x?xi32>
  graph.placeholder @shorts : tensor<?x?xi16>
  graph.placeholder @levels : tensor<?x?xf32>
  graph.placeholder @planar : tensor<3x?x?xf32>
  graph.placeholder @rgba : tensor<?x?x4xui8>
  graph.placeholder @pixels : tensor<?x?x?xui8>
}
