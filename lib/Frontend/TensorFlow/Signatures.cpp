//===- Signatures.cpp - The names that a model's signatures give ----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NodeTable.h"

using namespace mlir;
using namespace mlir::weft::tensorflow;

/// Where one key is both an input and an output, a feed means the first.
static StringRef findMember(const proto::SignatureDef &signature, StringRef key,
                            bool isFed) {
  for (bool isInput : {isFed, !isFed})
    for (const auto &member :
         isInput ? signature.inputs() : signature.outputs())
      if (member.key() == key)
        return member.value().name();
  return "";
}

SmallVector<const NodeTable::SignatureDef *> NodeTable::getSignatures() const {
  SmallVector<const SignatureDef *> signatures;
  for (const SignatureDef &signature : file.meta.signature_def())
    if (!StringRef(signature.key()).starts_with("__saved_model_"))
      signatures.push_back(&signature);
  // A map has no order of its own.
  llvm::sort(signatures, [](const SignatureDef *a, const SignatureDef *b) {
    return std::pair(a->key() != "serving_default", a->key()) <
           std::pair(b->key() != "serving_default", b->key());
  });
  return signatures;
}

Port NodeTable::lookupInSignatures(StringRef name, bool isFed) const {
  SmallVector<const SignatureDef *> signatures = getSignatures();
  for (const SignatureDef *signature : signatures) {
    StringRef key = name;
    if (!key.consume_front(signature->key() + "/") &&
        signature->key() != "serving_default" && signatures.size() != 1)
      continue;
    if (StringRef node = findMember(signature->value(), key, isFed);
        !node.empty())
      return lookup(node);
  }
  return {};
}

std::vector<Signature> NodeTable::describeSignatures() const {
  Builder builder(getContext());
  std::vector<Signature> described;
  for (const SignatureDef *signature : getSignatures()) {
    // The plain key, unless that means something else.
    auto getNames = [&](const auto &members, bool isFed) {
      SmallVector<StringRef> names;
      for (const proto::SignatureDef::Member &member : members)
        names.push_back(builder.getStringAttr(
            resolve(member.key(), isFed) == lookup(member.value().name())
                ? member.key()
                : signature->key() + "/" + member.key()));
      llvm::sort(names);
      return names;
    };
    described.push_back({builder.getStringAttr(signature->key()),
                         getNames(signature->value().inputs(), true),
                         getNames(signature->value().outputs(), false)});
  }
  return described;
}

Port NodeTable::resolve(StringRef name, bool isFed) const {
  Port port = lookup(name);
  return port.first ? port : lookupInSignatures(name, isFed);
}
