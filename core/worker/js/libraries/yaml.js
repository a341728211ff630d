// yaml's build for Node, where !!binary is a Buffer. It is CommonJS, so its names are listed.

import yaml from "yaml";

export const { Alias, CST, Composer, Document, Lexer, LineCounter, Pair, Parser, Scalar } = yaml;
export const { Schema, YAMLError, YAMLMap, YAMLParseError, YAMLSeq, YAMLWarning } = yaml;
export const { isAlias, isCollection, isDocument, isMap, isNode, isPair, isScalar, isSeq } = yaml;
export const { parse, parseAllDocuments, parseDocument, stringify, visit, visitAsync } = yaml;
export default yaml;
