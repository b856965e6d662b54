execlab_layer(frontend execlab_executor PkgConfig::EDIT)
