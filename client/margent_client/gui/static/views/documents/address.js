/**
 * The parameters that lead to a section. Its id changes with its heading, so its file and line come
 * too. `of` is the id of the file's project.
 */
export const sectionAt = ({ node, file, line }, of) => (file ? { file, of, node, line } : { node });
