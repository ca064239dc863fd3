<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
<context>
<name>alusight</name>
<message><source>Acknowledge</source><translation>确认报警</translation></message>
<message><source>profiles: {n}</source><translation>型材数：{n}</translation></message>
<message><source>Alarm {n} of {all}</source><translation>报警 {n} / {all}</translation></message>
<message><source>Not inspected</source><translation>未检测</translation></message>
<message><source>This defect is not tolerated</source><translation>不允许出现此缺陷</translation></message>
<message><source>A defect is too large</source><translation>缺陷尺寸超限</translation></message>
<message><source>Too many defects in a metre</source><translation>每米缺陷数量超限</translation></message>
<message><source>Frames were lost</source><translation>图像帧丢失</translation></message>
<message><source>Check the camera's cable and trigger.</source><translation>请检查相机电缆和触发信号。</translation></message>
<message><source>The picture is dark</source><translation>图像过暗</translation></message>
<message><source>Check the light and the lens cap.</source><translation>请检查光源和镜头盖。</translation></message>
<message><source>The picture is too bright</source><translation>图像过亮</translation></message>
<message><source>Shade the line, or shorten the exposure.</source><translation>请遮挡环境光或缩短曝光时间。</translation></message>
<message><source>The picture is frozen</source><translation>图像冻结</translation></message>
<message><source>Switch the camera off and on.</source><translation>请将相机断电后重新上电。</translation></message>
<message><source>Unlike the taught profile</source><translation>与示教型材不符</translation></message>
<message><source>Check the recipe, guides and light.</source><translation>请检查配方、导向装置和光源。</translation></message>
<message><source>The picture is blurred</source><translation>图像模糊</translation></message>
<message><source>Clean the lens, and check its focus.</source><translation>请清洁镜头并检查对焦。</translation></message>
<message><source>Part of the profile was not seen</source><translation>型材有部分未被拍到</translation></message>
<message><source>Slow the line, or check the trigger.</source><translation>请降低线速或检查触发信号。</translation></message>
<message><source>Inspection began or ended in mid-profile</source><translation>检测在型材中途开始或结束</translation></message>
<message><source>Run that profile again.</source><translation>请将该型材重新过检。</translation></message>
<message><source>The profile's length is wrong</source><translation>型材长度异常</translation></message>
<message><source>Check the sensor and the gaps.</source><translation>请检查传感器和型材间距。</translation></message>
<message><source>A camera is not working</source><translation>相机故障</translation></message>
<message><source>Check its power and cable.</source><translation>请检查相机电源和电缆。</translation></message>
<message><source>The detector failed</source><translation>检测器故障</translation></message>
<message><source>If it happens again, call an engineer.</source><translation>若再次发生，请联系工程师。</translation></message>
<message><source>The station is falling behind</source><translation>检测速度跟不上产线</translation></message>
<message><source>Slow the line, and check the PLC.</source><translation>请降低线速并检查 PLC。</translation></message>
<message><source>Records cannot be written</source><translation>无法写入记录</translation></message>
<message><source>Call an engineer to free the disk.</source><translation>请联系工程师清理磁盘。</translation></message>
<message><source>The recipe is not active</source><translation>配方尚未生效</translation></message>
<message><source>Wait for it, or choose another.</source><translation>请稍候，或选择其他配方。</translation></message>
<message><source>The recipe is not taught</source><translation>配方尚未示教</translation></message>
<message><source>Choose a taught one, or call an engineer.</source><translation>请选择已示教的配方，或联系工程师。</translation></message>
<message><source>The PLC is silent</source><translation>PLC 无响应</translation></message>
<message><source>Check the PLC and its cable.</source><translation>请检查 PLC 及其电缆。</translation></message>
<message><source>The profile's position is in doubt</source><translation>型材位置不可信</translation></message>
<message><source>Check the encoder and the sensor.</source><translation>请检查编码器和传感器。</translation></message>
<message><source>The part id is in doubt</source><translation>工件编号不可信</translation></message>
<message><source>Check the PLC's tracking of parts.</source><translation>请检查 PLC 的工件跟踪。</translation></message>
<message><source>The check bar failed</source><translation>点检样棒未通过验证</translation></message>
<message><source>Hold all output since the last good check, and call an engineer.</source><translation>请隔离上次点检合格以来的全部产品，并联系工程师。</translation></message>
<message><source>The station has stopped</source><translation>检测站已停止</translation></message>
<message><source>Mend the cause, then press Start.</source><translation>请排除原因后按“启动”。</translation></message>
<message><source>The same defect keeps coming</source><translation>同一缺陷连续出现</translation></message>
<message><source>Look for a damaged die or a blocked gun.</source><translation>请检查模具是否损坏或喷枪是否堵塞。</translation></message>
<message><source>The disk is filling up</source><translation>磁盘空间不足</translation></message>
<message><source>The fastest device is not in use</source><translation>未使用最快的计算设备</translation></message>
<message><source>Tell an engineer.</source><translation>请告知工程师。</translation></message>
<message><source>Defects by class, and their running total</source><translation>各类缺陷及累计占比</translation></message>
<message><source>Reject rate in %, with 3-sigma limits</source><translation>不合格率（%）及 3σ 控制限</translation></message>
<message><source>Defects along the profile</source><translation>缺陷沿长度方向的分布</translation></message>
<message><source>mm from the leading end</source><translation>距料头（mm）</translation></message>
<message><source>Defects across the profile</source><translation>缺陷沿宽度方向的分布</translation></message>
<message><source>mm from the top of the frame</source><translation>距图像上边缘（mm）</translation></message>
<message><source>others</source><translation>其他</translation></message>
<message><source>profiles in each point: {n}</source><translation>每点型材数：{n}</translation></message>
<message><source>Cancel</source><translation>取消</translation></message>
<message><source>Cameras</source><translation>相机</translation></message>
<message><source>Detector</source><translation>检测器</translation></message>
<message><source>PLC</source><translation>PLC</translation></message>
<message><source>Disk</source><translation>磁盘</translation></message>
<message><source>stopped</source><translation>已停止</translation></message>
<message><source>{faces} not working</source><translation>{faces} 故障</translation></message>
<message><source>frames lost: {n}</source><translation>丢帧：{n}</translation></message>
<message><source>not working</source><translation>故障</translation></message>
<message><source>off</source><translation>关闭</translation></message>
<message><source>silent</source><translation>无响应</translation></message>
<message><source>connected</source><translation>已连接</translation></message>
<message><source>{gb} GB free</source><translation>剩余 {gb} GB</translation></message>
<message><source>frames not kept: {n}</source><translation>未保存帧：{n}</translation></message>
<message><source>No camera</source><translation>相机未连接</translation></message>
<message><source>Waiting for the first frame</source><translation>正在等待第一帧</translation></message>
<message><source>No image</source><translation>无图像</translation></message>
<message><source>no profile</source><translation>无型材</translation></message>
<message><source>Lot</source><translation>批次</translation></message>
<message><source>Die</source><translation>模具</translation></message>
<message><source>Order</source><translation>订单</translation></message>
<message><source>Start</source><translation>启动</translation></message>
<message><source>Stop</source><translation>停止</translation></message>
<message><source>Check bar</source><translation>点检样棒</translation></message>
<message><source>Recipe (PLC)</source><translation>配方（PLC）</translation></message>
<message><source>Recipe</source><translation>配方</translation></message>
<message><source>Stop inspecting? No profile passes until the station is started again.</source><translation>停止检测？重新启动前不会放行任何型材。</translation></message>
<message><source>The next profile is taken for the check bar.</source><translation>下一根型材将作为点检样棒。</translation></message>
<message><source>Nothing is being inspected</source><translation>当前未在检测</translation></message>
<message><source>Shift {name}, since {time}</source><translation>{name} 班，{time} 起</translation></message>
<message><source>Passing now</source><translation>正在通过</translation></message>
<message><source>Last profile</source><translation>上一根型材</translation></message>
<message><source>No recent rejects</source><translation>近期没有不合格品</translation></message>
<message><source>STARTING</source><translation>启动中</translation></message>
<message><source>STOPPED</source><translation>已停止</translation></message>
<message><source>NOT READY</source><translation>未就绪</translation></message>
<message><source>The station is not answering</source><translation>检测站无响应</translation></message>
<message><source>WAITING</source><translation>等待中</translation></message>
<message><source>No profile has been inspected yet</source><translation>尚未检测任何型材</translation></message>
<message><source>Check bar: its defects were found</source><translation>点检样棒：已检出其缺陷</translation></message>
<message><source>User name</source><translation>用户名</translation></message>
<message><source>Password</source><translation>密码</translation></message>
<message><source>The password again</source><translation>再次输入密码</translation></message>
<message><source>Log in</source><translation>登录</translation></message>
<message><source>There is no engineer yet. Choose a name, and a password of {n} or more characters.</source><translation>尚无工程师账户。请设置用户名和不少于 {n} 位的密码。</translation></message>
<message><source>This needs an engineer. Please log in.</source><translation>此操作需要工程师权限，请登录。</translation></message>
<message><source>The two passwords differ.</source><translation>两次输入的密码不一致。</translation></message>
<message><source>Time</source><translation>时间</translation></message>
<message><source>Reason</source><translation>原因</translation></message>
<message><source>Length</source><translation>长度</translation></message>
<message><source>Profile {part_id}</source><translation>型材 {part_id}</translation></message>
<message><source>Earlier records with this part id: {n}</source><translation>此工件编号的更早记录：{n}</translation></message>
<message><source>Defects</source><translation>缺陷</translation></message>
<message><source>Class</source><translation>类别</translation></message>
<message><source>Score</source><translation>置信度</translation></message>
<message><source>Size</source><translation>尺寸</translation></message>
<message><source>Place</source><translation>位置</translation></message>
<message><source>Status</source><translation>状态</translation></message>
<message><source>Rule</source><translation>规则</translation></message>
<message><source>From</source><translation>开始时间</translation></message>
<message><source>Until</source><translation>结束时间</translation></message>
<message><source>Shift</source><translation>班次</translation></message>
<message><source>Verdict</source><translation>判定</translation></message>
<message><source>Source</source><translation>来源</translation></message>
<message><source>Overridden</source><translation>已改判</translation></message>
<message><source>Shift report</source><translation>班次报告</translation></message>
<message><source>Profiles that did not pass, newest first</source><translation>未放行的型材（由新到旧）</translation></message>
<message><source>The last {n} profiles that did not pass</source><translation>最近 {n} 根未放行的型材</translation></message>
<message><source>Part id</source><translation>工件编号</translation></message>
<message><source>not production</source><translation>非生产数据</translation></message>
<message><source>Printed by Alusight, {time}</source><translation>由 Alusight 打印于 {time}</translation></message>
<message><source>No profile is selected</source><translation>未选择型材</translation></message>
<message><source>No picture is kept</source><translation>未保存图像</translation></message>
<message><source>Crop</source><translation>缺陷截图</translation></message>
<message><source>Overview</source><translation>全貌</translation></message>
<message><source>no full frames are kept</source><translation>未保存完整帧</translation></message>
<message><source>Frame {n} of {all}</source><translation>第 {n} / {all} 帧</translation></message>
<message><source>pinned</source><translation>已加入标准集</translation></message>
<message><source>reviewed</source><translation>已复核</translation></message>
<message><source>Close</source><translation>关闭</translation></message>
<message><source>Evidence</source><translation>检测证据</translation></message>
<message><source>Writing {file}</source><translation>正在写入 {file}</translation></message>
<message><source>Wrote {file}</source><translation>已写入 {file}</translation></message>
<message><source>Save as</source><translation>另存为</translation></message>
<message><source>none</source><translation>无</translation></message>
<message><source>Model</source><translation>模型</translation></message>
<message><source>Record</source><translation>记录号</translation></message>
<message><source>Overridden from {old} to {new} by {who}, {time}: {why}</source><translation>{who} 于 {time} 将“{old}”改判为“{new}”：{why}</translation></message>
<message><source>All time</source><translation>全部时间</translation></message>
<message><source>This shift</source><translation>本班</translation></message>
<message><source>Last shift</source><translation>上一班</translation></message>
<message><source>Today</source><translation>今天</translation></message>
<message><source>Last 7 days</source><translation>最近 7 天</translation></message>
<message><source>Last 30 days</source><translation>最近 30 天</translation></message>
<message><source>From, until</source><translation>自定义时间</translation></message>
<message><source>Reviewed or not</source><translation>全部复核状态</translation></message>
<message><source>Not reviewed</source><translation>未复核</translation></message>
<message><source>Reviewed</source><translation>已复核</translation></message>
<message><source>Check bars</source><translation>点检样棒</translation></message>
<message><source>Any verdict</source><translation>全部判定</translation></message>
<message><source>Shift {name}</source><translation>{name} 班</translation></message>
<message><source>Any shift</source><translation>全部班次</translation></message>
<message><source>Any recipe</source><translation>全部配方</translation></message>
<message><source>Any class</source><translation>全部类别</translation></message>
<message><source>Note (optional)</source><translation>备注（可选）</translation></message>
<message><source>Confirm</source><translation>确认缺陷</translation></message>
<message><source>False alarm</source><translation>误报</translation></message>
<message><source>Change box</source><translation>修改框</translation></message>
<message><source>Draw missed</source><translation>补画漏检</translation></message>
<message><source>Frame is right</source><translation>本帧无误</translation></message>
<message><source>Pin frame</source><translation>加入标准集</translation></message>
<message><source>Traces</source><translation>弱检出</translation></message>
<message><source>Override</source><translation>改判</translation></message>
<message><source>PDF</source><translation>PDF</translation></message>
<message><source>Save box</source><translation>保存框</translation></message>
<message><source>Another class…</source><translation>其他类别…</translation></message>
<message><source>The review was not saved: {cause}</source><translation>复核未保存：{cause}</translation></message>
<message><source>The new class's name</source><translation>新类别的名称</translation></message>
<message><source>Drag a box, or move it with Shift and size it with Ctrl and the arrows.</source><translation>拖动画框，或用 Shift+方向键移动、Ctrl+方向键调整大小。</translation></message>
<message><source>A digit saves it as that class.</source><translation>按数字键即以该类别保存。</translation></message>
<message><source>Reason (required)</source><translation>原因（必填）</translation></message>
<message><source>This changes the figures, and the record keeps both verdicts. The line is not told.</source><translation>改判会改变统计数据，记录中保留两次判定。不会通知产线。</translation></message>
<message><source>Profiles</source><translation>型材</translation></message>
<message><source>Charts</source><translation>图表</translation></message>
<message><source>Regrade</source><translation>重新判级</translation></message>
<message><source>Training</source><translation>训练</translation></message>
<message><source>Audit trail</source><translation>审计追踪</translation></message>
<message><source>Export CSV</source><translation>导出 CSV</translation></message>
<message><source>Export XLSX</source><translation>导出 XLSX</translation></message>
<message><source>PDF report</source><translation>PDF 报告</translation></message>
<message><source>Newer</source><translation>较新</translation></message>
<message><source>Older</source><translation>较早</translation></message>
<message><source>Refresh</source><translation>刷新</translation></message>
<message><source>✔ reviewed   ✎ overridden   ◆ check bar</source><translation>✔ 已复核   ✎ 已改判   ◆ 点检样棒</translation></message>
<message><source>That was the last profile of the list.</source><translation>已是列表中的最后一根型材。</translation></message>
<message><source>No profile matches the filters</source><translation>没有符合筛选条件的型材</translation></message>
<message><source>Regrade the filtered profiles</source><translation>对筛选出的型材重新判级</translation></message>
<message><source>Change the recipe, and regrade to see what it would have done. No record changes.</source><translation>修改配方后重新判级，即可查看其效果。记录不会改变。</translation></message>
<message><source>Was</source><translation>原判定</translation></message>
<message><source>Would be</source><translation>新判定</translation></message>
<message><source>Result</source><translation>结果</translation></message>
<message><source>Regrading</source><translation>正在重新判级</translation></message>
<message><source>As inspected</source><translation>实际检测</translation></message>
<message><source>With the draft</source><translation>按草稿</translation></message>
<message><source>Would now pass: {n}.</source><translation>将变为合格：{n}。</translation></message>
<message><source>Would no longer pass: {n}.</source><translation>将不再合格：{n}。</translation></message>
<message><source>Would now pass with a defect that an engineer confirmed: {n}.</source><translation>含工程师已确认的缺陷却将变为合格：{n}。</translation></message>
<message><source>Left out for want of millimetres: {n}.</source><translation>因缺少毫米尺寸而未计入：{n}。</translation></message>
<message><source>Counting…</source><translation>正在统计…</translation></message>
<message><source>Model swapped</source><translation>更换模型</translation></message>
<message><source>Model rolled back</source><translation>回滚模型</translation></message>
<message><source>Recipe saved</source><translation>保存配方</translation></message>
<message><source>Recipe taught</source><translation>示教配方</translation></message>
<message><source>Settings saved</source><translation>保存设置</translation></message>
<message><source>Verdict overridden</source><translation>改判</translation></message>
<message><source>Review</source><translation>复核</translation></message>
<message><source>Training started</source><translation>开始训练</translation></message>
<message><source>Engineer changed</source><translation>变更工程师</translation></message>
<message><source>Logged in</source><translation>登录成功</translation></message>
<message><source>Login refused</source><translation>登录被拒</translation></message>
<message><source>Station started</source><translation>启动检测站</translation></message>
<message><source>Station stopped</source><translation>停止检测站</translation></message>
<message><source>Recipe chosen</source><translation>选择配方</translation></message>
<message><source>Alarm acknowledged</source><translation>确认报警</translation></message>
<message><source>Everything</source><translation>全部</translation></message>
<message><source>Who</source><translation>操作人</translation></message>
<message><source>What</source><translation>操作</translation></message>
<message><source>Subject</source><translation>对象</translation></message>
<message><source>Details</source><translation>详情</translation></message>
<message><source>Newest</source><translation>最新</translation></message>
<message><source>operator</source><translation>操作员</translation></message>
<message><source>The folder of a data set</source><translation>数据集所在文件夹</translation></message>
<message><source>Export the data set</source><translation>导出数据集</translation></message>
<message><source>From the model in use</source><translation>基于当前模型</translation></message>
<message><source>From nothing (downloads a backbone)</source><translation>从头训练（需下载主干网络）</translation></message>
<message><source>Train</source><translation>开始训练</translation></message>
<message><source>Try the new model…</source><translation>试用新模型…</translation></message>
<message><source>Every filtered frame on which something was reviewed, once all its detections are judged. False alarms and checked frames become examples of clean metal.</source><translation>导出筛选范围内经过复核、且所有检出均已判定的帧。误报帧和确认无误的帧将作为无缺陷样本。</translation></message>
<message><source>It is slow while the line is busy, which comes first. It resumes after a stop.</source><translation>检测优先，产线繁忙时训练较慢。停止后可继续训练。</translation></message>
<message><source>1. Data set</source><translation>1. 数据集</translation></message>
<message><source>2. Training</source><translation>2. 训练</translation></message>
<message><source>Minutes</source><translation>分钟</translation></message>
<message><source>Exporting the data set</source><translation>正在导出数据集</translation></message>
<message><source>Frames: {frames}, of which clean: {negatives}. Boxes: {boxes}. Left out with unjudged detections: {undecided}; without a file: {missing}.</source><translation>帧数：{frames}，其中无缺陷：{negatives}。标注框：{boxes}。因有未判定的检出而略去：{undecided}；因缺少文件而略去：{missing}。</translation></message>
<message><source>Export a data set first, or name the folder of one.</source><translation>请先导出数据集，或填写已有数据集的文件夹。</translation></message>
<message><source>Measure</source><translation>测量</translation></message>
<message><source>Set the scale</source><translation>设定比例</translation></message>
<message><source>Lay a ruler on the metal. Press Measure, click two marks, enter their distance.</source><translation>将标尺放在型材表面，按“测量”，点击两个刻度并输入其间距。</translation></message>
<message><source>The points are {px} px apart; it takes {least} or more.</source><translation>两点相距 {px} 像素；至少需要 {least} 像素。</translation></message>
<message><source>After saving a new scale, teach each recipe again.</source><translation>保存新比例后，请重新示教每个配方。</translation></message>
<message><source>Find cameras</source><translation>查找相机</translation></message>
<message><source>Add</source><translation>添加</translation></message>
<message><source>The face that it sees</source><translation>该相机拍摄的面</translation></message>
<message><source>Remove</source><translation>删除</translation></message>
<message><source>Serial number</source><translation>序列号</translation></message>
<message><source>Scale, mm per pixel</source><translation>比例（mm/像素）</translation></message>
<message><source>Profiles move</source><translation>型材运动方向</translation></message>
<message><source>From the sensor, mm</source><translation>距传感器（mm）</translation></message>
<message><source>Latency, ms</source><translation>延迟（ms）</translation></message>
<message><source>Trigger</source><translation>触发方式</translation></message>
<message><source>Trigger input</source><translation>触发输入</translation></message>
<message><source>Frames a second</source><translation>每秒帧数</translation></message>
<message><source>Exposure, µs</source><translation>曝光（µs）</translation></message>
<message><source>Gain, dB</source><translation>增益（dB）</translation></message>
<message><source>Pixel format</source><translation>像素格式</translation></message>
<message><source>Width, px</source><translation>宽度（像素）</translation></message>
<message><source>Height, px</source><translation>高度（像素）</translation></message>
<message><source>Features to set</source><translation>要设置的功能参数</translation></message>
<message><source>Name</source><translation>名称</translation></message>
<message><source>Value</source><translation>值</translation></message>
<message><source>Allowed</source><translation>允许范围</translation></message>
<message><source>Preview</source><translation>预览</translation></message>
<message><source>What the camera has, once a preview has run. A double click takes one over.</source><translation>预览后列出相机的全部功能参数。双击即可添加。</translation></message>
<message><source>Picture and scale</source><translation>图像与比例</translation></message>
<message><source>Features</source><translation>功能参数</translation></message>
<message><source>Face</source><translation>面</translation></message>
<message><source>Press Preview</source><translation>请按“预览”</translation></message>
<message><source>Cameras found: {n}</source><translation>找到相机：{n}</translation></message>
<message><source>Looking for cameras…</source><translation>正在查找相机…</translation></message>
<message><source>Recipes</source><translation>配方</translation></message>
<message><source>Models</source><translation>模型</translation></message>
<message><source>Line</source><translation>产线</translation></message>
<message><source>Storage</source><translation>存储</translation></message>
<message><source>Shifts</source><translation>班次</translation></message>
<message><source>Station</source><translation>检测站</translation></message>
<message><source>Engineers</source><translation>工程师</translation></message>
<message><source>Save the settings</source><translation>保存设置</translation></message>
<message><source>Restart the station</source><translation>重启检测站</translation></message>
<message><source>Settings</source><translation>设置</translation></message>
<message><source>Some changes are not saved.</source><translation>部分更改尚未保存。</translation></message>
<message><source>Undo changes</source><translation>放弃更改</translation></message>
<message><source>For this run, the command line overrides: {keys}</source><translation>本次运行中，以下设置以命令行为准：{keys}</translation></message>
<message><source>Saved.</source><translation>已保存。</translation></message>
<message><source>Restart with the new settings? Profiles that pass meanwhile are not inspected.</source><translation>使用新设置重启？其间通过的型材不会被检测。</translation></message>
<message><source>Add, or set the password</source><translation>添加或设置密码</translation></message>
<message><source>An operator needs no login. Every engineer may do everything.</source><translation>操作员无需登录。每位工程师都拥有全部权限。</translation></message>
<message><source>Remove {name}?</source><translation>删除 {name}？</translation></message>
<message><source>to the left</source><translation>向左</translation></message>
<message><source>to the right</source><translation>向右</translation></message>
<message><source>upwards</source><translation>向上</translation></message>
<message><source>downwards</source><translation>向下</translation></message>
<message><source>free-running</source><translation>自由运行</translation></message>
<message><source>software</source><translation>软件触发</translation></message>
<message><source>input line</source><translation>硬件输入</translation></message>
<message><source>encoder</source><translation>编码器</translation></message>
<message><source>a count of frames</source><translation>帧计数</translation></message>
<message><source>metal in the picture</source><translation>图像中的金属</translation></message>
<message><source>a fixed speed</source><translation>固定速度</translation></message>
<message><source>a fixed advance</source><translation>固定步距</translation></message>
<message><source>Modbus server</source><translation>Modbus 服务器</translation></message>
<message><source>coils of an I/O block</source><translation>I/O 模块线圈</translation></message>
<message><source>automatic</source><translation>自动</translation></message>
<message><source>as the system</source><translation>跟随系统</translation></message>
<message><source>Each row needs its own {column}.</source><translation>每行都需要不重复的{column}。</translation></message>
<message><source>Choose a file…</source><translation>选择文件…</translation></message>
<message><source>Roll back</source><translation>回滚</translation></message>
<message><source>To swap all the same, give your reason. It is audited.</source><translation>如仍要更换，请填写原因。原因将记入审计。</translation></message>
<message><source>Swap</source><translation>更换</translation></message>
<message><source>Loading {file}…</source><translation>正在加载 {file}…</translation></message>
<message><source>Choose a model</source><translation>选择模型</translation></message>
<message><source>Choose a model to see its card and try it.</source><translation>选择一个模型，查看其信息并试运行。</translation></message>
<message><source>Refused. The model in use stays.</source><translation>已拒绝。继续使用当前模型。</translation></message>
<message><source>Done. The next profile of this recipe gets the model.</source><translation>完成。此配方的下一根型材将使用该模型。</translation></message>
<message><source>before: {model}</source><translation>此前：{model}</translation></message>
<message><source>In use: {model}</source><translation>当前：{model}</translation></message>
<message><source>built in</source><translation>内置</translation></message>
<message><source>Ends are found by</source><translation>头尾判定方式</translation></message>
<message><source>Position comes from</source><translation>位置来源</translation></message>
<message><source>Speed, mm/s</source><translation>速度（mm/s）</translation></message>
<message><source>Advance per frame, mm</source><translation>每帧步距（mm）</translation></message>
<message><source>Frames per profile</source><translation>每根型材的帧数</translation></message>
<message><source>Pause between bursts, s</source><translation>两组触发的间歇（s）</translation></message>
<message><source>Wait for a silent camera, s</source><translation>等待无响应相机（s）</translation></message>
<message><source>Shortest gap, mm</source><translation>最小间距（mm）</translation></message>
<message><source>Contrast of metal to belt</source><translation>金属与皮带的对比度</translation></message>
<message><source>Margin at each end, mm</source><translation>两端余量（mm）</translation></message>
<message><source>Jitter between frames, mm</source><translation>帧间位置误差（mm）</translation></message>
<message><source>Longest profile, mm</source><translation>最大型材长度（mm）</translation></message>
<message><source>Frames that may wait</source><translation>可排队的帧数</translation></message>
<message><source>GenTL producers</source><translation>GenTL 驱动</translation></message>
<message><source>With cameras, the first two must be set.</source><translation>使用相机时必须设置前两项。</translation></message>
<message><source>Data folder</source><translation>数据文件夹</translation></message>
<message><source>Recipe folder</source><translation>配方文件夹</translation></message>
<message><source>Keep evidence for, days</source><translation>证据保留天数</translation></message>
<message><source>Room for overviews and crops, GB</source><translation>全貌图和缺陷截图存储空间（GB）</translation></message>
<message><source>Room for full frames, GB</source><translation>完整帧存储空间（GB）</translation></message>
<message><source>Newest frames that are all kept</source><translation>全部保留的最新帧数</translation></message>
<message><source>Of older passes, keep one in</source><translation>较早的合格品每多少根保留一根</translation></message>
<message><source>Record detections from score</source><translation>记录检出的最低置信度</translation></message>
<message><source>Alarm below this much free, MB</source><translation>剩余空间低于此值时报警（MB）</translation></message>
<message><source>Pass nothing below this much free, MB</source><translation>剩余空间低于此值时不放行（MB）</translation></message>
<message><source>Another data folder holds from the next launch of Alusight. Records and engineers stay in the old one, unless you move it there first.</source><translation>新的数据文件夹在下次启动 Alusight 时生效。除非先行迁移，记录和工程师账户仍留在原文件夹中。</translation></message>
<message><source>Recipe at launch</source><translation>启动时的配方</translation></message>
<message><source>Device</source><translation>计算设备</translation></message>
<message><source>Alarm at the same defect on this many profiles</source><translation>同一缺陷连续出现多少根时报警</translation></message>
<message><source>Language at launch</source><translation>启动时的语言</translation></message>
<message><source>Full screen at launch</source><translation>启动时全屏</translation></message>
<message><source>Log out after idle minutes</source><translation>空闲多少分钟后退出登录</translation></message>
<message><source>Simulated or replayed frames a second</source><translation>模拟或回放的每秒帧数</translation></message>
<message><source>Starts at, as in 06:00</source><translation>开始时间，如 06:00</translation></message>
<message><source>Each shift lasts until the next starts. A profile keeps the shift that it began in.</source><translation>每个班次持续到下一班次开始。型材归属于其开始检测时的班次。</translation></message>
<message><source>Mode</source><translation>模式</translation></message>
<message><source>Address</source><translation>地址</translation></message>
<message><source>Port</source><translation>端口</translation></message>
<message><source>Allowed addresses</source><translation>允许连接的地址</translation></message>
<message><source>Heartbeat timeout, ms</source><translation>心跳超时（ms）</translation></message>
<message><source>Deadline of a pass, ms</source><translation>合格信号时限（ms）</translation></message>
<message><source>Results that may wait</source><translation>可排队的结果数</translation></message>
<message><source>Shadow mode</source><translation>影子模式</translation></message>
<message><source>Unit of the I/O block</source><translation>I/O 模块站号</translation></message>
<message><source>Pass coil</source><translation>合格线圈</translation></message>
<message><source>Reject coil</source><translation>剔除线圈</translation></message>
<message><source>Health coil</source><translation>健康线圈</translation></message>
<message><source>Shadow coil</source><translation>影子线圈</translation></message>
<message><source>Delay of a pulse, ms</source><translation>脉冲延时（ms）</translation></message>
<message><source>Width of a pulse, ms</source><translation>脉冲宽度（ms）</translation></message>
<message><source>Meaning</source><translation>含义</translation></message>
<message><source>Live</source><translation>实时</translation></message>
<message><source>PLC's heartbeat</source><translation>PLC 心跳</translation></message>
<message><source>Control bits</source><translation>控制位</translation></message>
<message><source>Acknowledged result</source><translation>已确认的结果</translation></message>
<message><source>Requested recipe</source><translation>请求的配方</translation></message>
<message><source>Position, mm</source><translation>位置（mm）</translation></message>
<message><source>Map version</source><translation>寄存器表版本</translation></message>
<message><source>Station's heartbeat</source><translation>检测站心跳</translation></message>
<message><source>Status bits</source><translation>状态位</translation></message>
<message><source>Fault code</source><translation>故障代码</translation></message>
<message><source>Active recipe</source><translation>当前配方</translation></message>
<message><source>Result number</source><translation>结果序号</translation></message>
<message><source>Worst class</source><translation>最严重类别</translation></message>
<message><source>No link is open</source><translation>未建立连接</translation></message>
<message><source>{what}, high</source><translation>{what}高位</translation></message>
<message><source>{what}, low</source><translation>{what}低位</translation></message>
<message><source>Copy</source><translation>复制</translation></message>
<message><source>Save the recipe</source><translation>保存配方</translation></message>
<message><source>Classes</source><translation>类别</translation></message>
<message><source>Zone</source><translation>区域</translation></message>
<message><source>From score</source><translation>最低置信度</translation></message>
<message><source>Ignore below, mm</source><translation>小于此值忽略（mm）</translation></message>
<message><source>Reject above, mm</source><translation>大于此值剔除（mm）</translation></message>
<message><source>Most per metre</source><translation>每米最多</translation></message>
<message><source>Always</source><translation>一律剔除</translation></message>
<message><source>Number for the PLC</source><translation>PLC 配方号</translation></message>
<message><source>Shortest profile, mm</source><translation>最小型材长度（mm）</translation></message>
<message><source>Trim at the leading end, mm</source><translation>料头锯切量（mm）</translation></message>
<message><source>Trim at the trailing end, mm</source><translation>料尾锯切量（mm）</translation></message>
<message><source>Brightness may differ by</source><translation>允许的亮度偏差</translation></message>
<message><source>Least share of sharpness</source><translation>最低清晰度比例</translation></message>
<message><source>Profile may wander by, mm</source><translation>允许的跑偏（mm）</translation></message>
<message><source>At, mm</source><translation>位置（mm）</translation></message>
<message><source>Within, mm</source><translation>容差（mm）</translation></message>
<message><source>A class without a rule rejects</source><translation>没有规则的类别一律剔除</translation></message>
<message><source>The defects that it is known to have</source><translation>样棒上的已知缺陷</translation></message>
<message><source>Rules</source><translation>规则</translation></message>
<message><source>Bands and zones</source><translation>检测带与区域</translation></message>
<message><source>General</source><translation>常规</translation></message>
<message><source>There is no recipe yet. Add one first.</source><translation>尚无配方，请先添加。</translation></message>
<message><source>This recipe has changes that are not saved.</source><translation>此配方有尚未保存的更改。</translation></message>
<message><source>The model in use has: {classes}</source><translation>当前模型的类别：{classes}</translation></message>
<message><source>The new recipe's name</source><translation>新配方的名称</translation></message>
<message><source>Saved. Where it is active, it holds from the next profile.</source><translation>已保存。若为当前配方，则从下一根型材起生效。</translation></message>
<message><source>Teach from a good profile</source><translation>用合格型材示教</translation></message>
<message><source>Keep the belt empty…</source><translation>请保持皮带上无料…</translation></message>
<message><source>Ready. Run one good profile through.</source><translation>已就绪。请送入一根合格型材。</translation></message>
<message><source>Taught for: {faces}.</source><translation>已示教：{faces}。</translation></message>
<message><source>Not taught.</source><translation>尚未示教。</translation></message>
<message><source>Stop the station to teach.</source><translation>示教前请先停止检测站。</translation></message>
<message><source>The recipe is taught.</source><translation>配方示教完成。</translation></message>
<message><source>Golden set</source><translation>标准集</translation></message>
<message><source>In use</source><translation>当前</translation></message>
<message><source>New</source><translation>新模型</translation></message>
<message><source>Classes and thresholds: {classes}</source><translation>类别及阈值：{classes}</translation></message>
<message><source>Trained on {frames} frames. On those set aside it found {found} of the defects, with {marks} false marks a frame.</source><translation>使用 {frames} 帧训练。在留出的帧上检出了 {found} 的缺陷，每帧误报 {marks} 处。</translation></message>
<message><source>Rejects caught</source><translation>拦截的不合格帧</translation></message>
<message><source>Defects found</source><translation>检出的缺陷</translation></message>
<message><source>Good frames rejected</source><translation>被误剔的合格帧</translation></message>
<message><source>False marks</source><translation>误报数</translation></message>
<message><source>Time a frame, beside the line</source><translation>每帧耗时（与产线同时运行）</translation></message>
<message><source>Defects gained: {gained}. Lost: {lost}.</source><translation>多检出缺陷：{gained}。少检出：{lost}。</translation></message>
<message><source>No rule covers these classes, so they reject: {classes}</source><translation>以下类别没有规则，将一律剔除：{classes}</translation></message>
<message><source>No reject is pinned for this recipe, so nothing shows that the model works.</source><translation>此配方的标准集中没有不合格帧，无法证明该模型有效。</translation></message>
<message><source>Golden rejects that would now pass: {parts}</source><translation>将被放行的标准集不合格品：{parts}</translation></message>
<message><source>Golden rejects that both models pass: {parts}</source><translation>两个模型都会放行的标准集不合格品：{parts}</translation></message>
<message><source>Golden frames that cannot be read: {n}</source><translation>无法读取的标准集帧：{n}</translation></message>
<message><source>These recipes name no model, and would get this one untried: {recipes}</source><translation>以下配方未指定模型，将未经试运行就改用此模型：{recipes}</translation></message>
<message><source>Band, mm</source><translation>检测带（mm）</translation></message>
<message><source>Bands</source><translation>检测带</translation></message>
<message><source>Across, mm</source><translation>宽度范围（mm）</translation></message>
<message><source>Zones</source><translation>区域</translation></message>
<message><source>Draw the band</source><translation>绘制检测带</translation></message>
<message><source>Draw a zone</source><translation>绘制区域</translation></message>
<message><source>New picture</source><translation>重新取图</translation></message>
<message><source>Start the station, or a camera's preview, for a picture.</source><translation>请启动检测站或相机预览以获取图像。</translation></message>
<message><source>The zone's name</source><translation>区域名称</translation></message>
<message><source>inspected</source><translation>检测范围</translation></message>
<message><source>Cancelled.</source><translation>已取消。</translation></message>
<message><source>Wait for the job that is running, or cancel it.</source><translation>请等待当前任务完成，或将其取消。</translation></message>
<message><source>Production</source><translation>生产</translation></message>
<message><source>shadow</source><translation>影子模式</translation></message>
<message><source>Log out {name}</source><translation>退出 {name}</translation></message>
<message><source>Close Alusight? No profile passes until it is started again.</source><translation>关闭 Alusight？重新启动前不会放行任何型材。</translation></message>
<message><source>PASS</source><translation>合格</translation></message>
<message><source>REJECT</source><translation>不合格</translation></message>
<message><source>UNINSPECTED</source><translation>未检测</translation></message>
<message><source>Simulated</source><translation>模拟</translation></message>
<message><source>Replay</source><translation>回放</translation></message>
<message><source>{face} at {mm} mm</source><translation>{face} 面 {mm} mm 处</translation></message>
<message><source>Within limits</source><translation>缺陷在允许范围内</translation></message>
<message><source>No defect found</source><translation>未发现缺陷</translation></message>
<message><source>confirmed</source><translation>已确认</translation></message>
<message><source>false alarm</source><translation>误报</translation></message>
<message><source>changed</source><translation>已修改</translation></message>
<message><source>drawn</source><translation>补画</translation></message>
<message><source>rejects</source><translation>剔除</translation></message>
<message><source>tolerated</source><translation>允许</translation></message>
<message><source>ignored</source><translation>忽略</translation></message>
<message><source>trimmed</source><translation>锯切段</translation></message>
<message><source>trace</source><translation>弱检出</translation></message>
<message><source>Passed</source><translation>合格</translation></message>
<message><source>Rejected</source><translation>不合格</translation></message>
<message><source>Uninspected</source><translation>未检测</translation></message>
<message><source>Yield</source><translation>良率</translation></message>
<message><source>No recipe: any defect rejects</source><translation>无配方：有缺陷即剔除</translation></message>
</context>
<context>
<name>classes</name>
<message><source>impact</source><translation>碰伤</translation></message>
<message><source>powder_bulge</source><translation>凸粉</translation></message>
<message><source>dirt_spot</source><translation>脏点</translation></message>
<message><source>coating_crack</source><translation>涂层开裂</translation></message>
<message><source>transverse_dent</source><translation>横条压凹</translation></message>
<message><source>scratch</source><translation>划伤</translation></message>
</context>
</TS>
